skip_if_not_installed("mlr3")
lgr::get_logger("mlr3")$set_threshold("warn")

test_that("the learner gives the direct fit", {
  rows <- few_rows()
  task <- mlr3::as_task_classif(rows$target, target = "y", positive = "abnormal")
  learner <- mlr3::lrn("classif.tlnp", alpha = 0.1, source = rows$source, predict_type = "prob")
  predicted <- seeded(learner$train(task))$predict_newdata(rows$test)
  direct <- fit_rows(rows, alpha = 0.1)
  expect_equal(
    as.character(predicted$response),
    as.character(predict(direct, rows$test)$.pred_class)
  )
  expect_equal(predicted$prob[, "abnormal"], predict(direct, rows$test, "prob")$.pred_abnormal)
})

test_that("the learner passes mlr3's own checks", {
  skip_unless_installed_copy()
  withr::local_seed(1)
  withr::local_package("mlr3")
  withr::local_package("checkmate")
  checks <- new.env(parent = globalenv())
  for (file in dir(system.file("testthat", package = "mlr3"), "^helper", full.names = TRUE)) {
    sys.source(file, checks)
  }
  # Its tasks have about 15 normal rows, too few to calibrate on.
  learner <- mlr3::lrn("classif.tlnp", guarantee = FALSE)
  checks$expect_learner(learner, check_man = FALSE)
  # It wants the same flags from two trainings, which a random learner owes only for one seed.
  result <- suppressMessages(checks$run_autotest(
    learner,
    exclude = if (!l10n_info()$`UTF-8`) "utf8",
    configure_learner = function(learner, task) set.seed(1)
  ))
  expect_true(isTRUE(result), info = if (is.list(result)) result$error)
})

test_that("a task of 0 and 1 detects the rare class, and resamples test on the target alone", {
  rows <- few_rows(n_source_normal = 100)
  both <- rbind(cbind(rows$target, site = "t"), cbind(rows$source, site = "s"))
  task <- mlr3::as_task_classif(transform(both, y = factor(as.integer(y) - 1)), target = "y")
  learner <- mlr3::lrn("classif.tlnp", domain = "site", target = "t", model = quick_models)
  expect_match(printed(learner$train(task)$model), 'y = "1"')
  expect_length(learner$predict_newdata(both[c(1, 700), -5])$response, 2)
  tested <- seeded(mlr3::resample(task, learner, mlr3::rsmp("cv", folds = 3)))$prediction()
  expect_equal(sort(tested$row_ids), 1:430)
})

test_that("resamples test on the target after a pipeline too, with its weights", {
  rows <- few_rows(n_source_normal = 100)
  both <- rbind(cbind(rows$target, site = "t"), cbind(rows$source, site = "s"))
  task <- mlr3::as_task_classif(
    transform(both, w = seq_len(730), site = factor(site)),
    target = "y",
    positive = "abnormal"
  )
  task$set_col_roles("w", "weights_measure")
  learner <- mlr3::lrn("classif.tlnp", domain = "site", target = "t", model = quick_models)
  expect_length(predict(learner$train(task), cbind(both, w = 1)), 730)
  expect_on_target <- function(learner) {
    tested <- seeded(mlr3::resample(task, learner, mlr3::rsmp("cv", folds = 2)))$prediction()
    expect_equal(sort(tested$row_ids), 1:430)
    wrong <- stats::weighted.mean(tested$response != tested$truth, tested$row_ids)
    expect_equal(tested$score(mlr3::msr("classif.ce"))[[1]], wrong)
  }
  expect_on_target(learner)
  skip_if_not_installed("mlr3pipelines")
  piped <- mlr3::as_learner(mlr3pipelines::concat_graphs(mlr3pipelines::po("scale"), learner))
  expect_on_target(piped)
  encoded <- mlr3::as_learner(mlr3pipelines::concat_graphs(mlr3pipelines::po("encode"), learner))
  expect_on_target(encoded)
  expect_length(predict(piped$train(task), cbind(both, w = 1)), 730)
})
