every_model <- list(
  model_linear(),
  model_quadratic(),
  model_mlp(c(9, 4)),
  model_kernel(20),
  model_boost(20)
)

test_that("the fit is the same on any number of threads", {
  rows <- few_rows(n_source_normal = 100, n_test = 2000)
  for (method in c("blend", "paper")) {
    fits <- lapply(c(1, 2, 3), function(threads) {
      fit_rows(
        rows,
        method = method,
        model = every_model,
        control = tlnp_control(threads = threads)
      )
    })
    for (fit in fits[-1]) {
      expect_identical(fit[c("program", "report")], fits[[1]][c("program", "report")])
      expect_identical(scores_of(fit, rows$test), scores_of(fits[[1]], rows$test))
    }
  }
})

test_that("every instruction set scores exactly as the baseline, and trains about as it does", {
  rows <- few_rows(n_features = 11)
  previous <- core_use_instruction_set("baseline")
  withr::defer(core_use_instruction_set(previous))
  for (model in every_model) {
    core_use_instruction_set("baseline")
    baseline <- fit_rows(rows, model = model)
    expected <- scores_of(baseline, rows$test)
    for (set in core_instruction_sets()) {
      core_use_instruction_set(set)
      expect_identical(scores_of(baseline, rows$test), expected)
      expect_gt(stats::cor(scores_of(fit_rows(rows, model = model), rows$test), expected), 0.98)
    }
  }
  expect_error(core_use_instruction_set("none"), "does not run")
})

test_that("a seed fixes the fit, and the user's stream is only advanced", {
  rows <- few_rows()
  run <- function(seed) {
    withr::with_seed(seed, list(scores_of(tlnp(y ~ ., rows$target), rows$test), stats::runif(1)))
  }
  expect_identical(run(1), run(1))
  expect_false(identical(run(1)[[1]], run(2)[[1]]))
  expect_false(run(1)[[2]] == run(2)[[2]])
  fit <- fit_rows(rows)
  expect_identical(
    seeded(list(predict(fit, rows$test), stats::runif(1)))[[2]],
    seeded(stats::runif(1))
  )
})

test_that("a fork after a threaded fit can fit and predict", {
  skip_on_os("windows")
  skip_under_sanitizer()
  rows <- few_rows(n_test = 1000)
  expected <- scores_of(fit_rows(rows), rows$test)
  forked <- parallel::mclapply(1:2, function(i) scores_of(fit_rows(rows), rows$test), mc.cores = 2)
  expect_identical(forked, list(expected, expected))
})

test_that("Ctrl-C ends a fit, and leaves no thread", {
  skip_on_os(c("windows", "mac"))
  session <- start_endless_fit(quote(model_mlp()))
  expect_gt(ps::ps_num_threads(session$handle), session$idle_threads)
  expect_identical(interrupt_fit(session), "interrupted")
  expect_equal(ps::ps_num_threads(session$handle), session$idle_threads)
})

test_that("a long fit reports its progress", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  slow <- model_custom(function(x, y, weights) Sys.sleep(0.15), function(object, x) x[, 1])
  control <- tlnp_control(progress = TRUE, lambda_source = 0)
  expect_output(fit_rows(few_rows(), model = slow, control = control), "[1-9][0-9]*/1000")
})
