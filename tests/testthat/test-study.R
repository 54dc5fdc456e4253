skip_if_not_installed("future.apply")
skip_if_not_installed("progressr")

rows <- few_rows(n_normal = 800, n_target = 200)
small_study <- function(..., methods = c("blend", "pooled_np")) {
  seeded(tlnp_study(
    y ~ .,
    rows$target,
    rows$source,
    methods = methods,
    draws = 2,
    model = quick_models,
    ...
  ))
}

test_that("a two-worker cluster gives the sequential result", {
  skip_unless_installed_copy()
  run <- function() {
    list(small_study(n_target = c(5, 40)), seeded(c(small_study()$draw, stats::runif(1))))
  }
  sequential <- run()
  cluster <- parallel::makeCluster(2, master = "127.0.0.1")
  withr::defer(parallel::stopCluster(cluster))
  previous <- future::plan(future::cluster, workers = cluster)
  withr::defer(future::plan(previous))
  expect_identical(run(), sequential)
  expect_true(all(is.na(sequential[[1]]$error)))

  threads <- function(parallel) read_study_methods("blend", list(), parallel)$blend$control$threads
  expect_equal(c(threads(TRUE), threads(FALSE)), 1:2)
})

test_that("methods share their rows, and a failed fit becomes a row", {
  methods <- list(a = list(), b = list(), alone = list(method = "source_np"))
  expect_warning(study <- small_study(methods = methods, n_source = c(0, 100)), "2 of 12 fits")
  expect_identical(study$type2[study$method == "a"], study$type2[study$method == "b"])
  expect_equal(!is.na(study$error), study$method == "alone" & study$n_source == 0)
  expect_match(stats::na.omit(study$error), "needs a `source`")
  table <- summary(study)
  kept <- study$type2[study$method == "a" & study$n_source == 100]
  expect_equal(
    unlist(table[table$method == "a" & table$n_source == 100, c("type2", "type2_sd")]),
    c(type2 = mean(kept), type2_sd = stats::sd(kept))
  )
  expect_equal(sum(table$failed), 2)
  withr::local_pdf(NULL)
  expect_equal(plot(study)$labels$x, "Abnormal source rows")
  expect_equal(plot(small_study(), error = "type1")$labels$y, "False-alarm rate")
})

test_that("test rows never train, and larger samples contain the smaller", {
  data <- cbind(rows$target, id = seq_len(1000))
  study <- list(
    rows = describe_rows(read_rows(formula_design(y ~ ., data, list()), NULL, NULL)),
    sizes = c(normal = 300, abnormal = 50, test = Inf)
  )
  drawn <- lapply(c(10, 50), function(n) {
    seeded(draw_study_rows(study, list(n_target = n, n_source = 0)))
  })
  expect_equal(sort(c(drawn[[2]]$target$id, drawn[[2]]$test$id)), 1:1000)
  expect_true(all(drawn[[1]]$target$id %in% drawn[[2]]$target$id))
  expect_identical(drawn[[1]]$test, drawn[[2]]$test)
})

test_that("a study shows progress, keeps the user's generator, and checks its arguments first", {
  bar <- withr::local_tempfile()
  connection <- withr::local_connection(file(bar, "w"))
  withr::local_options(
    progressr.enable = TRUE,
    progressr.handlers = progressr::handler_txtprogressbar(file = connection, enable = TRUE)
  )
  small_study(progress = TRUE)
  flush(connection)
  expect_match(readChar(bar, 1e4), "50%")
  kind <- RNGkind()
  withr::with_seed(1, {
    tlnp_study(y ~ ., rows$target, draws = 1, methods = "target_np")
    expect_identical(RNGkind(), kind)
  })
  expect_error(small_study(alhpa = 0.1), "alpha")
  expect_error(small_study(methods = "best"), "method")
  expect_error(small_study(n_target = 200), "leave rows for testing")
})

test_that("a study's interval allows for how few cases test it", {
  rows <- few_rows(800, 10, target_mean = 4, source_mean = 4)
  study <- seeded(tlnp_study(y ~ ., rows$target, methods = "blend", n_target = 6, draws = 3))
  table <- summary(study)
  expect_equal(c(table$type2, table$type2_sd, unique(study$test_abnormal)), c(0, 0, 4))
  expect_equal(table$type2_upper, stats::binom.test(0, 4)$conf.int[2])
})
