start <- c(0.3, -0.2, 0.1, 0.5)

# Six full-batch steps of `move(gradient, step)`.
steps_in_r <- function(move) {
  at <- start
  for (step in 1:6) {
    at <- at - move(finite_differences(cost_in_r, at, core_rows(), model_linear(), exp), step)
  }
  at
}

steps_in_core <- function(...) {
  descend(core_rows(), model_linear(), "exponential", start, epochs = 6, ...)$end
}

test_that("SGD with momentum follows its formula", {
  state <- new.env()
  expected <- steps_in_r(function(gradient, step) {
    state$velocity <- 0.7 * (state$velocity %||% 0) + gradient
    0.05 * state$velocity
  })
  expect_equal(steps_in_core(optimizer = "sgd", momentum = 0.7), expected, tolerance = 1e-5)
})

test_that("RMSprop follows its formula", {
  state <- new.env()
  expected <- steps_in_r(function(gradient, step) {
    state$square <- 0.8 * (state$square %||% 0) + 0.2 * gradient^2
    0.05 * gradient / (sqrt(state$square) + 1e-8)
  })
  expect_equal(steps_in_core(optimizer = "rmsprop", smoothing = 0.8), expected, tolerance = 1e-4)
})

test_that("Adam follows its formula", {
  state <- new.env()
  expected <- steps_in_r(function(gradient, step) {
    state$mean <- 0.8 * (state$mean %||% 0) + 0.2 * gradient
    state$square <- 0.95 * (state$square %||% 0) + 0.05 * gradient^2
    0.05 * state$mean / (1 - 0.8^step) / (sqrt(state$square / (1 - 0.95^step)) + 1e-8)
  })
  expect_equal(steps_in_core(betas = c(0.8, 0.95)), expected, tolerance = 1e-4)
})

test_that("gradients are clipped before the step", {
  expected <- steps_in_r(function(gradient, step) 0.05 * 0.01 * gradient / sqrt(sum(gradient^2)))
  clipped <- steps_in_core(optimizer = "sgd", momentum = 0, max_grad_norm = 0.01)
  expect_equal(clipped, expected, tolerance = 1e-5)
})

test_that("schedules give their rates", {
  rates <- function(schedule, epochs = 5) {
    descend(core_rows(), model_linear(), epochs = epochs, schedule = schedule)$curve[, 3] / 0.05
  }
  expect_equal(rates("none"), rep(1, 5))
  expect_equal(rates(schedule_step(2, 0.5)), c(1, 1, 0.5, 0.5, 0.25))
  expect_equal(rates(schedule_exponential(0.5)), 0.5^(0:4))
  expect_equal(rates(function(epoch) 1 / epoch), 1 / (1:5))
  # No fall reaches this threshold, so every epoch after the first is a stalled one.
  stalled <- function(...) rates(schedule_plateau(0.5, 1, 10, relative = FALSE, ...), 9)
  expect_equal(stalled(), 0.5^c(0, 0, 0, 1, 1, 2, 2, 3, 3))
  expect_equal(stalled(cooldown = 1), 0.5^c(0, 0, 0, 1, 1, 1, 2, 2, 2))
  expect_equal(min(stalled(min_rate = 0.02)), 0.4)
  expect_error(rates(function(epoch) -1), "schedule\\(epoch\\)")
})

test_that("early stopping restores the best epoch, on validation rows that never train", {
  rows <- core_rows(normal = 40, abnormal = 20)
  train <- function(rows, ...) descend(rows, model_mlp(16), validation = 0.25, ...)
  result <- train(rows, epochs = 500, patience = 10, min_improvement = 0)
  best <- which.min(result$curve[, 2])
  expect_equal(nrow(result$curve), best + 10)

  set_aside <- c(31:40, 56:60)
  validation <- list(x = rows$x[set_aside, ], sizes = c(10, 5), weights = rows$weights)
  expect_equal(
    cost_in_r(result$end, validation, model_mlp(16), surrogates$logistic),
    result$curve[best, 2],
    tolerance = 1e-5
  )
  changed <- rows
  changed$x[set_aside, ] <- 0
  expect_identical(train(changed, epochs = 8)$curve[, 1], train(rows, epochs = 8)$curve[, 1])
})

test_that("small batches reach the full-batch optimum", {
  rows <- core_rows(normal = 500, abnormal = 100)
  best <- stats::optim(start, cost_in_r, NULL, rows, model_linear(), exp, method = "BFGS")
  reached <- descend(
    rows,
    model_linear(),
    "exponential",
    start,
    epochs = 100,
    batch_size = 64,
    schedule = "cosine"
  )$end
  expect_equal(cost_in_r(reached, rows, model_linear(), exp), best$value, tolerance = 1e-3)
})

test_that("divergence is an error with a remedy", {
  control <- tlnp_control(optimizer = "sgd", learning_rate = 1e30)
  expect_error(fit_rows(few_rows(), method = "paper", control = control), "learning_rate")
})
