rows <- few_rows(n_normal = 800, n_target = 50)
both <- rbind(cbind(rows$target, site = "here"), cbind(rows$source, site = "there"))
test <- cbind(rows$test, site = "here")

test_that("a recipe is prepared without calibration rows, and applied to the source", {
  skip_if_not_installed("recipes")
  recipe <- recipes::recipe(y ~ ., rows$target)
  control <- tlnp_control(calibration_rows = 1:500)
  fit <- function(recipe) {
    force(recipe) # Making a step draws a random name.
    seeded(tlnp(recipe, rows$target, rows$source, model = model_linear(), control = control))
  }
  centred <- fit(recipes::step_center(recipe, x1))
  expect_equal(
    open_fit(centred)$program[[1]]$recipe$steps[[1]]$means[["x1"]],
    mean(rows$target$x1[-(1:500)])
  )
  by_hand <- each_frame(rows, function(frame) transform(frame, x2 = exp(x2)))
  expect_equal(
    scores_of(fit(recipes::step_mutate(recipe, x2 = exp(x2))), rows$test),
    scores_of(fit_rows(by_hand, model = model_linear(), control = control), by_hand$test),
    tolerance = 1e-3
  )
  expect_error(fit(recipes::prep(recipes::step_center(recipe, x1))), "must not be prepared")
  expect_error(fit(recipes::step_filter(recipe, x1 > 0, skip = FALSE)), "drops rows")
})

test_that("parsnip gives the direct fit, and keeps its threshold", {
  skip_if_not_installed("parsnip")
  spec <- parsnip::set_engine(np_detector(alpha = 0.1), "tlnp", domain = "site", target = "here")
  direct <- seeded(tlnp(y ~ ., both, domain = "site", target = "here", alpha = 0.1))
  for (fitted in list(
    seeded(parsnip::fit(spec, y ~ ., both)),
    seeded(parsnip::fit_xy(spec, both[-5], both$y))
  )) {
    expect_equal(predict(fitted, test), predict(direct, test))
    expect_equal(predict(fitted, test, type = "prob"), predict(direct, test, type = "prob"))
  }
  expect_error(
    parsnip::fit(parsnip::set_engine(spec, "tlnp", source = rows$source), y ~ ., rows$target),
    "domain"
  )
  flagged <- predict(direct, test)$.pred_class == "abnormal"
  expect_true(any(flagged & predict(direct, test, type = "prob")$.pred_abnormal < 0.5))
})

test_that("the splitter assesses each target row once, and no source row", {
  skip_if_not_installed("rsample")
  folds <- seeded(transfer_vfold_cv(both, "site", "here", strata = "y"))
  assessed <- lapply(folds$splits, rsample::complement)
  expect_equal(sort(unlist(assessed)), 1:850)
  for (split in folds$splits) {
    expect_equal(sum(rsample::assessment(split)$y == "abnormal"), 10)
    expect_equal(as.vector(table(rsample::analysis(split)$site)), c(680, 200))
  }
})

test_that("the metric is the matched miss rate, whichever level is the event", {
  skip_if_not_installed("yardstick")
  fit <- fit_rows(rows, alpha = 0.1)
  some <- rows$test[1:300, ]
  scored <- cbind(some["y"], predict(fit, some, type = "prob"))
  expected <- tlnp_evaluate(fit, some)$matched_type2
  metrics <- yardstick::metric_set(yardstick::metric_tweak("miss", miss_rate_at_alpha, alpha = 0.1))
  expect_equal(metrics(scored, y, .pred_normal)$.estimate, expected)
  expect_equal(metrics(scored, y, .pred_abnormal, event_level = "second")$.estimate, expected)
  made <- yardstick::new_prob_metric(identity, "minimize")
  expect_equal(class(miss_rate_at_alpha), class(made))
  expect_error(miss_rate_at_alpha_vec(rows$test$y, 1:400), "no rare level")
})

test_that("a workflow with a recipe tunes over resamples", {
  for (package in c("parsnip", "recipes", "rsample", "tune", "workflows")) {
    skip_if_not_installed(package)
  }
  recipe <- recipes::step_normalize(recipes::recipe(y ~ ., both), recipes::all_numeric_predictors())
  spec <- parsnip::set_engine(
    np_detector(trees = tune::tune()),
    "tlnp",
    domain = "site",
    target = "here"
  )
  workflow <- workflows::workflow(recipe, spec)
  tuned <- seeded(tune::tune_grid(
    workflow,
    transfer_vfold_cv(both, "site", "here", "y", v = 2),
    grid = data.frame(trees = c(5, 20)),
    metrics = yardstick::metric_set(miss_rate_at_alpha, yardstick::sens)
  ))
  figures <- tune::collect_metrics(tuned)
  expect_lt(max(figures$mean[figures$.metric == "miss_rate_at_alpha"]), 0.6)
  # The first level is "normal", so its sensitivity is 1 less the false-alarm rate.
  expect_true(all(abs(figures$mean[figures$.metric == "sens"] - 0.96) < 0.03))
  best <- tune::finalize_workflow(workflow, tune::select_best(tuned, metric = "miss_rate_at_alpha"))
  fitted <- seeded(parsnip::fit(best, both))
  expect_lt(mean(predict(fitted, test)$.pred_class != test$y), 0.35)
})

test_that("parsnip keeps rows with gaps, and takes any domain in new data", {
  skip_if_not_installed("parsnip")
  gappy <- transform(both, x1 = replace(x1, seeded(sample(1050, 300)), NA), site = factor(site))
  spec <- parsnip::set_engine(np_detector(), "tlnp", domain = "site", target = "here")
  fitted <- seeded(parsnip::fit(spec, y ~ ., gappy))
  expect_equal(nobs(fitted$fit), 850)
  expect_equal(predict(fitted, transform(test, site = "new")), predict(fitted, test))
})

test_that("alpha and delta tune over a range that fits", {
  skip_if_not_installed("tune")
  parameters <- tune::extract_parameter_set_dials(np_detector(
    alpha = tune::tune(),
    delta = tune::tune()
  ))
  grid <- dials::grid_regular(parameters, levels = 2)
  expect_equal(range(unlist(grid)), c(0.01, 0.2))
  expect_s3_class(fit_rows(rows, alpha = min(grid$alpha), delta = min(grid$delta)), "tlnp")
})

test_that("parsnip takes a sparse matrix, and sparse columns beside labels", {
  for (package in c("parsnip", "workflows", "recipes", "Matrix")) {
    skip_if_not_installed(package)
  }
  rows <- few_rows()
  x <- lapply(rows, function(frame) Matrix::Matrix(pmax(as.matrix(frame[1:4]), 0), sparse = TRUE))
  spec <- parsnip::set_engine(np_detector(), "tlnp", model = quick_models)
  fit <- seeded(parsnip::fit_xy(spec, x$target, rows$target$y))
  direct <- seeded(tlnp(x$target, rows$target$y, model = quick_models))
  expect_identical(predict(fit, x$test), predict(direct, x$test))
  data <- transform(rows$target, kind = c("a", "b"), ward = factor(x1 > 0))
  classes <- lapply(c("yes", "no"), function(sparse) {
    recipe <- recipes::step_dummy(recipes::recipe(y ~ ., data), kind, sparse = sparse)
    predict(seeded(parsnip::fit(workflows::workflow(recipe, spec), data)), data)
  })
  expect_identical(classes[[1]], classes[[2]])
})
