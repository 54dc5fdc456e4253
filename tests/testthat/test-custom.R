rows <- few_rows()

test_that("a custom model gets the encoded rows, classes and weights", {
  seen <- new.env()
  spy <- model_custom(
    function(x, y, weights) seen$calls <- c(seen$calls, list(list(x, y, weights))),
    function(object, x) x[, 1]
  )
  data <- transform(rows$target, x2 = replace(x2, 1:9, NA), x4 = c("a", "b"))
  tlnp(
    y ~ .,
    data,
    method = "target_np",
    model = spy,
    delta = NULL,
    control = tlnp_control(scaling = "none")
  )
  first <- seen$calls[[1]]
  expect_equal(colnames(first[[1]]), c("x1", "x2", "x2_missing", "x3", "x4_a", "x4_b"))
  expect_equal(sort(first[[1]][first[[2]] == 1, "x1"]), sort(data$x1[401:430]), tolerance = 1e-6)
  expect_equal(as.vector(tapply(first[[3]], first[[2]], sum)), c(215, 215))
})

test_that("ranger and glmnet blend with built-in models, and survive saving", {
  skip_if_not_installed("ranger")
  skip_if_not_installed("glmnet")
  forest <- model_custom(
    function(x, y, weights) {
      ranger::ranger(x = x, y = y, case.weights = weights, num.trees = 20, num.threads = 1)
    },
    function(object, x) {
      loadNamespace("ranger")
      stats::predict(object, x, num.threads = 1)$predictions
    },
    "forest"
  )
  ridge <- model_custom(
    function(x, y, weights) {
      as.vector(glmnet::glmnet(x, y, "binomial", weights, alpha = 0, lambda = 0.05)$beta)
    },
    function(object, x) x %*% object,
    "ridge"
  )
  fit <- fit_rows(rows, model = list(forest, ridge, model_linear()))
  expect_setequal(tidy(fit)$family, c("forest", "ridge", "linear"))
  for (fit in list(fit, fit_rows(rows, model = forest, method = "paper"))) {
    expect_lt(tlnp_evaluate(fit, rows$test)$matched_type2, 0.6)
    expect_identical(score_in_new_process(fit, rows$test), scores_of(fit, rows$test))
  }
})

test_that("an error in a user's function reaches them as it is", {
  fail <- function(...) rlang::abort("my {own} words", class = "mine")
  first <- function(object, x) x[, 1]
  expect_error(
    fit_rows(rows, model = model_custom(fail, first)),
    "my {own} words",
    fixed = TRUE,
    class = "mine"
  )
  expect_error(
    fit_rows(rows, model = list(model_mlp(), model_custom(function(...) 1, fail))),
    class = "mine"
  )
  expect_error(fit_rows(rows, control = tlnp_control(schedule = fail)), class = "mine")
  late <- loss_custom(function(m) if (length(m) == 321) exp(m) else fail(), exp)
  expect_error(fit_rows(rows, loss = late), class = "mine")
  for (score in list(function(object, x) 1, function(object, x) x[, 1] / 0, function(object, x) {
    "a"
  })) {
    expect_error(
      fit_rows(rows, model = model_custom(function(...) 1, score)),
      class = "tlnp_error_custom_model"
    )
  }
})

test_that("a custom loss is checked up front", {
  expect_error(loss_custom(exp, function(m) 2 * exp(m)), "not the derivative")
  expect_error(loss_custom(function(m) exp(-m), function(m) -exp(-m)), "non-decreasing")
  expect_error(loss_custom(function(m) max(0, 1 + m), function(m) m > -1), "one number for each")
  expect_error(loss_custom(identity, function(m) m^0), "not negative")
})

test_that("a custom loss trains every family, as the built-in one does", {
  logistic <- loss_custom(surrogates$logistic, function(m) stats::plogis(m) / log(2))
  for (model in list(model_linear(), model_mlp(4), model_boost(60, 3))) {
    scores <- lapply(list(logistic, "logistic"), function(loss) {
      scores_of(fit_rows(rows, model = model, loss = loss), rows$test)
    })
    expect_gt(stats::cor(scores[[1]], scores[[2]]), 0.93)
  }
})
