unscaled <- function(...) tlnp_control(scaling = "none", ...)

test_that("the linear fit is glm()'s", {
  rows <- few_rows(target_mean = 0.5)
  for (scaling in c("none", "standard")) {
    fit <- fit_rows(
      rows,
      method = "pooled_threshold",
      model = model_linear(0),
      delta = NULL,
      control = tlnp_control(scaling = scaling)
    )
    oracle <- stats::glm(y ~ ., stats::binomial(), rbind(rows$target, rows$source))
    expect_equal(coef(fit)[-1], coef(oracle)[-1], tolerance = 1e-3)
  }
})

test_that("the quadratic fit is glm()'s on the products", {
  rows <- few_rows(n_features = 2, target_mean = 0.5)
  fit <- fit_rows(
    rows,
    method = "pooled_threshold",
    model = model_quadratic(0),
    delta = NULL,
    control = tlnp_control(scaling = "standard")
  )
  pooled <- rbind(rows$target, rows$source)
  oracle <- stats::glm(y ~ x1 + x2 + I(x1^2) + I(x1 * x2) + I(x2^2), stats::binomial(), pooled)
  expect_named(coef(fit), c("(Intercept)", "x1", "x2", "x1^2", "x1:x2", "x2^2"))
  expect_equal(unname(coef(fit)[-1]), unname(coef(oracle)[-1]), tolerance = 5e-3)
  expect_equal(
    unname(drop(stats::model.matrix(oracle) %*% coef(fit))),
    scores_of(fit, pooled),
    tolerance = 1e-5
  )
})

risks <- function(line, rows, phi = exp) {
  mean_loss <- function(frame, class, sign) {
    x <- as.matrix(frame[frame$y == class, names(frame) != "y"])
    mean(phi(sign * (line[1] + x %*% line[-1])))
  }
  c(
    normal = mean_loss(rows$target, "normal", 1),
    target = mean_loss(rows$target, "abnormal", -1),
    source = mean_loss(rows$source, "abnormal", -1)
  )
}

test_that("each search ends at the minimiser of cost (9) for the lambda_0 that it reports", {
  rows <- few_rows(target_mean = 0.6, source_mean = c(1, 0))
  for (search in c("shift", "bisection", "increment")) {
    for (class_loss in c("mean", "sum")) {
      fit <- fit_rows(
        rows,
        method = "paper",
        model = model_linear(0),
        delta = NULL,
        control = unscaled(lambda_source = 2, search = search, class_loss = class_loss)
      )
      chosen <- tidy(fit)[tidy(fit)$chosen, ]
      weights <- c(chosen$lambda_normal, 1, 2) * if (class_loss == "sum") c(400, 30, 200) else 1
      cost <- function(line) sum(weights * risks(line, rows)) / sum(weights)
      oracle <- stats::optim(numeric(5), cost, method = "BFGS", control = list(reltol = 1e-14))
      expect_equal(unname(coef(fit)), oracle$par, tolerance = 3e-3)
    }
  }
})

test_that("the penalty is half the sum of squared weights, on a cost of total weight 1", {
  rows <- few_rows()
  fit <- fit_rows(
    rows,
    method = "target_np",
    model = model_linear(0.7),
    delta = NULL,
    control = unscaled()
  )
  cost <- function(line) mean(risks(line, rows)[1:2]) + 0.35 * sum(line[-1]^2)
  oracle <- stats::optim(numeric(5), cost, method = "BFGS")
  expect_equal(unname(coef(fit)[-1]), oracle$par[-1], tolerance = 2e-3)
})

# A general solver for smooth inequality constraints: an augmented Lagrangian around optim().
minimise_subject_to <- function(objective, excesses, start) {
  multipliers <- 0 * excesses(start)
  for (stiffness in rep(c(20, 500, 2e4), each = 8)) {
    pull <- function(x) pmax(0, multipliers + stiffness * excesses(x))
    merit <- function(x) objective(x) + sum(pull(x)^2) / (2 * stiffness)
    start <- stats::optim(
      start,
      merit,
      method = "BFGS",
      control = list(reltol = 1e-12, ndeps = 1e-6 + 0 * start)
    )$par
    multipliers <- pull(start)
  }
  expect_lt(max(excesses(start)), 1e-4)
  objective(start)
}

test_that("the constrained method is feasible, and as good as a general solver", {
  rows <- few_rows(n_normal = 200, n_source = 60, n_features = 2, source_mean = c(1.5, -1))
  for (case in list(list("exponential", 0.5), list("logistic", 1), list("logistic", 100))) {
    risk <- function(line) risks(line, rows, surrogates[[case[[1]]]])
    fit <- function(source) {
      unname(coef(tlnp(
        y ~ .,
        rows$target,
        source,
        method = "constrained",
        model = model_linear(0),
        loss = case[[1]],
        alpha = 0.1,
        delta = NULL,
        control = unscaled(epsilon = 0.02, target_slack = case[[2]])
      )))
    }
    best_target <- minimise_subject_to(
      function(line) risk(line)[[2]],
      function(line) risk(line)[[1]] / 0.11 - 1,
      c(-3, 0, 0)
    )
    expect_equal(risk(fit(NULL))[[2]], best_target, tolerance = 2e-3)

    bounds <- c(0.11, best_target + case[[2]] / sqrt(30))
    best_source <- minimise_subject_to(
      function(line) risk(line)[[3]],
      function(line) risk(line)[1:2] / bounds - 1,
      c(-3, 0, 0)
    )
    reached <- risk(fit(rows$source))
    expect_lte(reached[[1]], 0.11 * (1 + 1e-5))
    expect_lte(reached[[2]], bounds[2] * 1.001)
    expect_equal(reached[[3]], best_source, tolerance = 5e-3)
  }
})

test_that("the constrained method takes each convex model and loss, and no other", {
  rows <- few_rows()
  for (model in list(model_quadratic(), model_kernel(20))) {
    fit <- fit_rows(rows, method = "constrained", model = model, loss = "hinge", delta = NULL)
    normal <- scores_of(fit, rows$target[rows$target$y == "normal", ])
    expect_lte(mean(surrogates$hinge(normal)), 0.055 + 1e-5)
    expect_lt(tlnp_evaluate(fit, rows$test)$matched_type2, 0.55)
  }
  expect_error(fit_rows(rows, method = "constrained", model = model_mlp()), "convex")
})

test_that("the sparse fit is glmnet's lasso", {
  skip_if_not_installed("glmnet")
  rows <- few_rows(n_target = 100, n_features = 30, target_mean = c(1, 0.5, 0, 0, 0, 0))
  fit <- fit_rows(
    rows,
    method = "target_threshold",
    model = model_linear(0.03, sparse = TRUE),
    delta = NULL,
    control = unscaled()
  )
  oracle <- glmnet::glmnet(
    as.matrix(rows$target[1:30]),
    rows$target$y,
    "binomial",
    lambda = 0.03 * log(2),
    standardize = FALSE,
    thresh = 1e-12
  )
  expect_equal(unname(coef(fit)[-1]), as.vector(oracle$beta), tolerance = 3e-3)
  expect_equal(unname(coef(fit)[-1] == 0), as.vector(oracle$beta) == 0)
})
