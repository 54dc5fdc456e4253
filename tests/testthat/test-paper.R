test_that("steps 2 and 3 choose as on worked tables", {
  # Type-I error, target error, source error, admissible
  table <- rbind(
    c(0.050, 0.20, 0.60, 1),
    c(0.050, 0.26, 0.40, 1),
    c(0.050, 0.40, 0.10, 1),
    c(0.090, 0.00, 0.00, 0)
  )
  expect_equal(core_select(table, 0), 1)
  expect_equal(core_select(table, 0.5 / sqrt(50)), 2)
  expect_equal(core_select(table, 0.2), 3)
  ties <- rbind(c(0.05, 0.24, 0.3, 1), c(0.05, 0.22, 0.3, 1), c(0.046, 0.22, 0.3, 1))
  expect_equal(core_select(ties, 0.1), 3)
  expect_equal(core_select(cbind(table[, 1:2], NaN, table[, 4]), 0.2), 1)
  expect_error(core_select(table[4, , drop = FALSE], 0.1), "No candidate")
})

test_that("the paper's method tunes twelve values into the band, and applies its rule", {
  rows <- few_rows(n_normal = 1000, source_mean = c(1, 0))
  fit <- fit_rows(rows, method = "paper", delta = NULL)
  trials <- tidy(fit)
  expect_equal(trials$lambda_source, c(0, 0.05, 0.1, 0.5, 1, 5, 10, 20, 40, 60, 80, 100))
  expect_true(all(trials$converged & abs(trials$type1 - 0.05) <= 0.005))
  kept <- trials[trials$type2_target <= min(trials$type2_target) + 0.5 / sqrt(30), ]
  expect_equal(trials$type2_source[trials$chosen], min(kept$type2_source))

  measured <- training_errors(fit, rows$target)
  expect_equal(measured$type1, trials$type1[trials$chosen])
  expect_equal(measured$type2, trials$type2_target[trials$chosen])
  expect_equal(training_errors(fit, rows$source)$type2, trials$type2_source[trials$chosen])
})

test_that("the increment rule starts at 1 and halves its step when the error flips", {
  trials <- tidy(fit_rows(
    few_rows(n_normal = 2000),
    method = "target_np",
    model = model_linear(),
    delta = NULL,
    control = tlnp_control(search = "increment", epsilon = 0.001)
  ))
  up <- utils::head(trials$type1 > 0.05, -1)
  steps <- 0.5 / 2^cumsum(c(0, diff(up) != 0))
  expect_gt(sum(diff(up) != 0), 0)
  expect_equal(trials$lambda_normal, cumprod(c(1, 1 + ifelse(up, steps, -steps))))
})

test_that("the grid grows by tens while too few converge, and the limits end the search", {
  # No count of 400 rows gives this Type-I error.
  control <- tlnp_control(
    epsilon = 0,
    lambda_source = c(0, 0.5, 2),
    lambda_limit = 1000,
    max_tries = 3,
    search = "bisection"
  )
  trials <- tidy(fit_rows(
    few_rows(),
    method = "paper",
    model = model_linear(),
    alpha = 0.051,
    delta = NULL,
    control = control
  ))
  expect_equal(unique(trials$lambda_source), c(0, 0.5, 2, 0.05, 20, 0.005, 200))
  expect_lte(max(table(trials$lambda_source)), 3)
  expect_lte(max(trials$lambda_normal), 1000)
})

test_that("no method returns a training Type-I error above the band", {
  rows <- few_rows()
  tied <- each_frame(rows, function(frame) data.frame(x = frame$x1 > 1, y = frame$y))
  control <- tlnp_control(max_tries = 1, epsilon = 0.01, lambda_source = c(0, 1), epochs = 5)
  for (method in method_names()) {
    for (data in list(rows, tied)) {
      fit <- ignoring_unread(fit_rows(
        data,
        method = method,
        loss = "hinge",
        delta = NULL,
        control = control
      ))
      expect_lte(training_errors(fit, data$target)$type1, 0.055)
    }
  }
})

test_that("the variance rule trains on 70% of the target, and bounds by the rest's fit", {
  rows <- few_rows(target_mean = 0.6)
  seen <- new.env()
  # Its score is x1, whatever it is trained on.
  spy <- model_custom(
    function(x, y, weights) seen$abnormal <- c(seen$abnormal, list(x[y == 1, "x1"])),
    function(object, x) x[, "x1"]
  )
  control <- tlnp_control(scaling = "none", lambda_source = 0)
  fit <- fit_rows(rows, method = "paper_variance", model = spy, delta = NULL, control = control)
  expect_equal(lengths(seen$abnormal[1:2]), c(21, 9))
  expect_equal(sort(unlist(seen$abnormal[1:2])), sort(rows$target$x1[401:430]), tolerance = 1e-6)
  miss <- mean(seen$abnormal[[1]] <= sort(rows$target$x1[1:400])[380])
  expect_equal(open_fit(fit)$report$own$target_bound, miss + sqrt(4 * miss * (1 - miss) / 21))

  fit <- fit_rows(rows, method = "paper_variance", model = model_linear())
  trials <- tidy(fit)
  kept <- trials[trials$type2_target <= open_fit(fit)$report$own$target_bound, ]
  expect_equal(trials$type2_source[trials$chosen], min(kept$type2_source))
})

test_that("each baseline learns from the rows that its name says", {
  rows <- few_rows(
    n_target = 60,
    n_source = 600,
    n_features = 2,
    target_mean = c(2, 0),
    source_mean = c(0, 2)
  )
  leaning <- function(method, source = rows$source) {
    line <- abs(coef(seeded(tlnp(
      y ~ .,
      rows$target,
      source,
      method = method,
      model = model_linear()
    ))))
    line[["x2"]] / sum(line[-1])
  }
  for (method in c("target_np", "target_threshold", "tlod")) {
    expect_lt(leaning(method), 0.2)
  }
  for (method in c("source_np", "pooled_np", "pooled_threshold")) {
    expect_gt(leaning(method), 0.6)
  }
  expect_equal(leaning("paper", NULL), leaning("target_np"))
  expect_error(leaning("source_np", NULL), "needs a `source`")
})

test_that("every model works with every method", {
  rows <- few_rows(target_mean = 1.5)
  models <- list(
    model_linear(),
    model_quadratic(),
    model_mlp(c(8, 4)),
    model_kernel(20),
    model_boost(30, 3)
  )
  for (method in setdiff(method_names(), "constrained")) {
    for (model in c(models, list(models))) {
      control <- tlnp_control(lambda_source = 0:1)
      fit <- ignoring_unread(fit_rows(rows, method = method, model = model, control = control))
      expect_lt(tlnp_evaluate(fit, rows$test)$matched_type2, 0.4)
    }
  }
})

test_that("the log reports what is asked for, to messages or a file", {
  fit <- function(...) {
    fit_rows(few_rows(), method = "paper", control = tlnp_control(lambda_source = 0:1, ...))
  }
  expect_message(
    fit(log = "selection"),
    "^Kept with weight 1: network \\(16\\), lambda_S [^\n]*\n$"
  )
  expect_message(fit(log = "rates", schedule = schedule_step(2, 0.5)), "epoch 3, rate 0.005")
  path <- withr::local_tempfile()
  expect_silent(fit(log = c("lambdas", "epochs"), log_every = 2, epochs = 4, log_file = path))
  expect_equal(sum(grepl("epoch [13], training loss", readLines(path))), 4)
  expect_equal(sum(grepl("Type-I 0", readLines(path))), 2)
})

test_that("the record of trainings survives JSON", {
  skip_if_not_installed("jsonlite")
  trainings <- tlnp_trainings(fit_rows(few_rows(), method = "paper"))
  back <- jsonlite::fromJSON(jsonlite::toJSON(trainings, digits = NA))
  expect_equal(back$lambda_normal, trainings$lambda_normal)
  expect_equal(back$curve[[3]], trainings$curve[[3]])
})
