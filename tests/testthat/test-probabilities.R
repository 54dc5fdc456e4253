chances_of <- function(fit, rows, ...) predict(fit, rows, "prob", ...)$.pred_1

# The largest gap between the stated and the found share of cases, in bands with 100 rows.
worst_band <- function(chances, y) {
  band <- cut(chances, c(0, 0.01, 0.1, 0.5, 0.9, 1))
  max(abs(tapply(chances - y, band, mean))[table(band) >= 100])
}

test_that("probabilities hold at the top where normal rows have outliers", {
  withr::local_seed(1)
  draw <- function(normal, abnormal) {
    rows <- gaussian_rows(normal, abnormal, shift = 1)
    rows[1:6] <- rows[1:6] + 8 * (stats::runif(nrow(rows)) < 0.01)
    rows
  }
  test <- draw(30000, 1500)
  for (model in list(NULL, model_linear())) {
    chances <- chances_of(tlnp(y ~ ., draw(4000, 200), model = model), test)
    expect_lt(worst_band(chances, test$y), 0.15)
    expect_lt(sum(chances > 0.9 & test$y == 0), 30)
  }
})

test_that("with ten cases they rise with the score, and average the prevalence", {
  for (seed in 1:5) {
    withr::local_seed(seed)
    fit <- tlnp(
      y ~ .,
      gaussian_rows(1000, 10, shift = 0.4),
      control = tlnp_control(one_class = FALSE)
    )
    test <- gaussian_rows(4500, 500, shift = 0.4)
    chances <- chances_of(fit, test, prevalence = 0.1)
    expect_lt(abs(mean(chances) - 0.1), 0.025)
    expect_gt(max(chances), 2 * min(chances))
    expect_identical(order(chances), order(scores_of(fit, test)))
  }
})

test_that("after drift they are set anew from fresh cases, or refused", {
  withr::local_seed(1)
  fit <- tlnp(y ~ ., gaussian_rows(3000, 90, shift = 0.8))
  drifted <- function(...) transform(gaussian_rows(..., shift = 0.8), X1 = X1 + 2, X2 = X2 + 2)
  test <- drifted(20000, 600)
  mended <- tlnp_recalibrate(fit, new_data = drifted(3000, 90))
  expect_lt(abs(mean(chances_of(mended, test)) - mean(test$y)), 0.005)
  expect_lt(worst_band(chances_of(mended, test), test$y), 0.12)

  blind <- tlnp_recalibrate(fit, new_data = drifted(3000, 0))
  again <- tlnp_recalibrate(blind, new_data = drifted(3000, 0))
  for (moved in list(blind, again, tlnp_track(fit, test[1:3000, ])$detector)) {
    expect_error(chances_of(moved, test), "drifted", class = "tlnp_error_probability")
  }
  steady <- gaussian_rows(3000, 0)
  for (kept in list(tlnp_recalibrate(blind, new_data = steady), tlnp_track(fit, steady)$detector)) {
    expect_identical(chances_of(kept, test), chances_of(fit, test))
  }
})

test_that("they are near each cell's share where the predictors are a few labels", {
  withr::local_seed(1)
  for (cell in list(c(0.3, 0.02, 0.5), c(0.67, 0.11, 0.3))) {
    x <- stats::runif(6000) < cell[1]
    data <- data.frame(x = c("a", "b")[x + 1], y = as.integer(stats::runif(6000) < cell[x + 2]))
    chances <- chances_of(tlnp(y ~ x, data), data.frame(x = c("a", "b")))
    expect_lt(max(abs(chances - cell[2:3])), 0.05)
  }
})

test_that("a drift in one group of many is seen", {
  withr::local_seed(1)
  draw <- function(shift = 0) {
    rows <- cbind(gaussian_rows(5700, 300, shift = 0.8)[sample(6000), ], site = letters[1:6])
    transform(rows, X1 = X1 + shift * (site == "a"))
  }
  fit <- tlnp(y ~ . - site, draw(), by = "site", model = model_linear())
  moved <- function(rows) {
    list(tlnp_track(fit, rows)$detector, tlnp_recalibrate(fit, new_data = rows))
  }
  for (detector in moved(draw(2))) {
    expect_error(chances_of(detector, draw()), "drifted", class = "tlnp_error_probability")
  }
  for (detector in moved(draw())) {
    expect_lt(abs(mean(chances_of(detector, draw())) - 0.05), 0.01)
  }
})
