rows <- few_rows()

test_that("formulas add, remove and transform", {
  predictors <- function(formula) {
    predictors_of(tlnp(formula, rows$target, model = model_linear()))
  }
  expect_equal(predictors(y ~ . - x2 - (x3 + x4)), "x1")
  expect_equal(predictors(y ~ 0 + x3 + x1), c("x3", "x1"))
  expect_equal(
    predictors(y ~ x1 + I(x2 * x3) + poly(x4, 2)),
    c("x1", "I(x2 * x3)", "poly(x4, 2)1", "poly(x4, 2)2")
  )
  expect_error(predictors(y ~ . - x9), '"x9"')
  expect_error(predictors(y ~ x1 + offset(x2)), "not supported")
  expect_error(predictors(y ~ x1 + y), "cannot be a predictor")
  expect_error(predictors(y ~ rank(x1)), "depends on the other rows")
  expect_error(predictors(~x1), "left side")

  power <- 3
  fit <- seeded(tlnp(y ~ I(x1^power) + scale(x2), rows$target, rows$source))
  cubed <- each_frame(rows, function(frame) transform(frame, x1 = x1^3)[c(1, 2, 5)])
  expect_equal(scores_of(fit, rows$test), scores_of(fit_rows(cubed), cubed$test), tolerance = 1e-3)
  expect_identical(scores_of(fit, rows$test[5, ]), scores_of(fit, rows$test)[5])
})

test_that("every setting refuses a value of the wrong type, by its name", {
  checked <- list(
    tlnp_control,
    model_linear,
    model_mlp,
    model_kernel,
    model_boost,
    schedule_step,
    schedule_plateau,
    tlnp_simulate
  )
  for (fn in checked) {
    for (name in setdiff(names(formals(fn)), "...")) {
      for (bad in list(list(1), NA_real_, -1e10 * Inf)) {
        expect_error(
          do.call(fn, stats::setNames(list(bad), name)),
          name,
          class = "tlnp_error_argument"
        )
      }
    }
  }
  for (name in c(
    "source",
    "alpha",
    "delta",
    "abnormal",
    "domain",
    "method",
    "model",
    "loss",
    "control"
  )) {
    arguments <- c(list(y ~ ., rows$target), stats::setNames(list(sum), name))
    expect_error(do.call(tlnp, arguments), name, class = "tlnp_error_argument")
  }
})

test_that("errors name the argument, blame the user's call and give the remedy", {
  fit <- fit_rows(rows)
  expect_snapshot(error = TRUE, {
    tlnp(y ~ ., rows$target, alpha = 5)
    tlnp(y ~ ., rows$target, alhpa = 0.1)
    tlnp(y ~ ., rows$target, threads = 1)
    tlnp(y ~ .)
    tlnp(1:3)
    tlnp_control(epoch = 3)
    predict(fit, rows$test, type = "response")
    predict(fit)
    tlnp_evaluate(fit, rows$test[1:4])
  })
})

test_that("named arguments may come in any order, and terms read factors by label", {
  expect_identical(
    seeded(tlnp(data = rows$target, formula = y ~ .))$program,
    seeded(tlnp(y ~ ., rows$target))$program
  )
  data <- transform(rows$target, f = factor(x1 > 1))
  fit <- tlnp(y ~ as.numeric(f) + x2, data)
  expect_identical(
    scores_of(fit, transform(data, f = stats::relevel(f, "TRUE"))),
    scores_of(fit, data)
  )
  expect_message(tlnp(y ~ f + x2, data, transform(rows$source, f = "true")), "no label in common")
})

test_that("a pipe, a wrapper's dots and a split table work", {
  expected <- seeded(tlnp(y ~ ., rows$target))$program
  expect_identical(seeded(rows$target |> tlnp(formula = y ~ .))$program, expected)
  wrapper <- function(...) tlnp(...)
  first <- wrapper(y ~ x1, rows$target)
  expect_identical(
    seeded(update(first, . ~ . + x2 + x3 + x4))$program,
    expected
  )
  skip_if_not_installed("dplyr")
  sources <- dplyr::group_split(cbind(rows$source, site = 1:2), site)
  expect_equal(summary(tlnp(y ~ ., rows$target, sources))$sources$abnormal, c(100, 100))
})

test_that("key columns may be named without quotes", {
  data <- seeded(transform(clustered_rows(), w = 1 + (X2 > 0), time = 1, half = X3 > 0))
  fit <- function(...) {
    seeded(suppressMessages(tlnp(y ~ . - time, data, model = model_linear(), alpha = 0.2, ...)))
  }
  quoted <- fit(cluster = "id", weights = "w", by = "half")
  expect_identical(fit(cluster = id, weights = w, by = half)$calibration, quoted$calibration)
  expect_identical(fit(cluster = c(id, time))$program, fit(cluster = c("id", "time"))$program)
  expect_identical(fit(weights = 1 / w)$program, fit(weights = 1 / data$w)$program)
  expect_identical(
    training_errors(quoted, data, by = half),
    training_errors(quoted, data, by = "half")
  )
  # A variable that names columns keeps its meaning.
  half <- "id"
  w <- NULL
  expect_identical(fit(cluster = half, weights = w)$program, fit(cluster = "id")$program)
  expect_error(fit(weights = cbind(data$w)), "a vector", class = "tlnp_error_argument")
  for (none in list(
    data[0, ],
    transform(data, y = NA),
    transform(data, w = 0),
    data[data$y == 1, ]
  )) {
    expect_error(suppressMessages(tlnp_recalibrate(quoted, new_data = none)), class = "tlnp_error")
  }
})

test_that("a sparse matrix that is too large to fit is refused before it is made dense", {
  skip_if_not_installed("Matrix")
  x <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(3e6, 5e4))
  expect_error(tlnp(x, logical(3e6)), "2400 GB.*3,000,000", class = "tlnp_error_size")
  control <- tlnp_control(memory_limit = 0.1)
  expect_error(tlnp(x[1:1000, ], logical(1000), control = control), "sparse")
})
