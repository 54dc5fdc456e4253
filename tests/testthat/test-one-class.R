heavy_rows <- function(normal, abnormal) {
  transform(gaussian_rows(normal, abnormal, shift = 1), X6 = stats::rt(normal + abnormal, 1.5))
}
fit <- seeded(tlnp(y ~ ., heavy_rows(3000, 50)))
test <- withr::with_seed(2, heavy_rows(6000, 200))
far <- transform(test[1:50, ], X1 = -20)

test_that("far rows are flagged, and rank after the likeliest cases", {
  scores <- scores_of(fit, test)
  expect_gt(min(scores_of(fit, far)), 0)
  expect_lt(max(scores_of(fit, transform(far, X1 = -1e6, X2 = -1e6))), sort(scores, TRUE)[100])
  plain <- seeded(tlnp(y ~ ., heavy_rows(3000, 50), control = tlnp_control(one_class = FALSE)))
  expect_identical(order(-scores)[1:100], order(-scores_of(plain, test))[1:100])
  expect_lt(mean(scores_of(plain, far) > 0), 0.1)
  expect_identical(predict(fit, far, "prob"), predict(plain, far, "prob"))
  expect_null(summary(plain)$one_class)
})

test_that("the distance is that of its definition, and held out by fold", {
  withr::local_seed(1)
  x <- list(1e9 + stats::rnorm(200), stats::rlnorm(200, 0, 1.5), c(NA, stats::runif(199)))
  rows <- data.frame(domain = 0L, abnormal = 1:200 > 190, weight = 1, fold = rep(1:4, 50))
  term <- function(x, row) {
    others <- stats::na.omit(x[!rows$abnormal & rows$fold != rows$fold[row]])
    offset <- x[row] - mean(others)
    reach <- max(sign(offset) * (others - mean(others)))
    max((offset / max(stats::sd(others), reach / 4))^2 - 1, 0, na.rm = TRUE)
  }
  expected <- vapply(1:200, function(row) sum(vapply(x, term, 0, row)), 0)
  learned <- core_learn_ranges(x, rows, c(1, 1, 1), 3, new_runtime(1))
  expect_equal(learned$sum, expected, tolerance = 1e-5)
})

test_that("summaries and reasons show it", {
  expect_match(printed(summary(fit)), "one-class score also flags .* 0.3% of alpha")
  expect_equal(utils::tail(tidy(fit)$alpha_part, 1), summary(fit)$one_class[["part"]])
  rows <- rbind(transform(far[1, ], X2 = -25), test[which.max(scores_of(fit, test)), ])
  reasons <- tlnp_importance(fit, rows, rows = 1:2)
  expect_identical(unique(reasons$basis), c("one-class score", "labels"))
  expect_setequal(reasons$column[1:2], c("X1", "X2"))
})

test_that("with no label, it finds cases that are a little out in many columns", {
  withr::local_seed(1)
  away <- gaussian_rows(0, 500, shift = -2)
  target <- gaussian_rows(3000, 0)
  control <- tlnp_control(calibration_rows = 1:2000)
  fit_at <- function(alpha) {
    seeded(tlnp(y ~ ., target, away, abnormal = 1, alpha = alpha, control = control))
  }
  cases <- gaussian_rows(0, 2000, shift = 2)
  miss <- function(fit) mean(scores_of(fit, cases) <= 0)
  expect_lt(miss(fit_at(0.05)), 0.15)
  expect_lt(abs(miss(tlnp_recalibrate(fit_at(0.05), alpha = 0.005)) - miss(fit_at(0.005))), 0.02)
})

test_that("one label sets aside a source that points away", {
  harms <- vapply(
    1:8,
    function(seed) {
      withr::local_seed(seed)
      target <- gaussian_rows(1500, 1, shift = 0.8)
      cases <- gaussian_rows(0, 1000, shift = 0.8)
      miss <- function(source) mean(scores_of(tlnp(y ~ ., target, source), cases) <= 0)
      miss(gaussian_rows(500, 300, shift = -0.8)) - miss(NULL)
    },
    0
  )
  expect_lt(mean(harms), 0.06)
})

test_that("drifted rows leave the blend its part of alpha, and the guarantee exact", {
  withr::local_seed(1)
  weak <- tlnp(y ~ ., cbind(gaussian_rows(2000, 50, shift = 1), idle = stats::rnorm(2050)))
  drifted <- function(...) {
    rows <- gaussian_rows(..., shift = 1)
    cbind(rows, idle = ifelse(stats::runif(nrow(rows)) < 0.3, stats::rnorm(nrow(rows), 20), 0))
  }
  later <- drifted(20000, 1000)
  opened <- open_fit(weak)
  scored <- score_new_data(opened, later)
  errors <- replicate(300, {
    rows <- c(lapply(scored[c("blend", "unusual")], `[`, sample(20000, 300)), group = 1L)
    calibration <- new_calibration(c(rows, list(abnormal = logical(300))), "fresh", "rows")
    calibration$part <- opened$calibration$part
    calibration <- set_thresholds(calibration, 0.1, 0.2)
    tapply(margins(calibration, with_scores(scored, calibration)) > 0, later$y, mean)
  })
  # The true rate of the rule is that of an order statistic of uniform values.
  rank <- allowed_alarms(300, 0.1, 0.2) + 1
  expect_gt(suppressWarnings(stats::ks.test(errors[1, ], "pbeta", rank, 301 - rank))$p.value, 0.01)
  expect_gt(mean(errors[2, ]), 0.6)
  tracked <- tlnp_track(weak, later[sample(21000), ])$detector
  expect_gt(mean(scores_of(tracked, drifted(0, 500)) > 0), 0.4)
})
