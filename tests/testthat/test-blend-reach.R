miss_of <- function(fit, test) tlnp_evaluate(fit, test)$matched_type2

test_that("a greedy stump makes the best split of all, and its leaves are Newton steps", {
  withr::local_seed(1)
  data <- data.frame(matrix(sample(0:9, 1800, TRUE), 300))
  data$y <- stats::runif(300) < stats::plogis(-2 + 1.5 * (data$X4 > 6) + data$X2 / 9)
  model <- model_boost(1, 1, Inf, learning_rate = 1, sample_rows = 1e6, penalty = 0)
  fit <- tlnp(
    y ~ .,
    data,
    method = "target_threshold",
    model = model,
    delta = NULL,
    abnormal = TRUE
  )
  splits <- expand.grid(column = 1:6, cut = 0:8)
  fitted <- Map(
    function(column, cut) stats::ave(data$y + 0, data[[column]] > cut),
    splits$column,
    splits$cut
  )
  best <- fitted[[which.max(vapply(fitted, function(x) sum(x^2), 0))]]
  scores <- scores_of(fit, data)
  expect_equal(scores - mean(scores), 4 * (best - mean(best)), tolerance = 1e-3)
})

test_that("greedy trees tell the source's rows from the target's", {
  draw <- function(n, share, sign) {
    y <- stats::runif(n) < share
    data.frame(shared = stats::rnorm(n, y), turned = stats::rnorm(n, 1.5 * sign * y), y = y)
  }
  withr::local_seed(1)
  control <- tlnp_control(lambda_source = 1)
  fit <- tlnp(
    y ~ .,
    draw(3000, 0.1, 1),
    draw(3000, 0.3, -1),
    model = model_boost(splits = Inf),
    control = control
  )
  errors <- tidy(fit)$error
  expect_lt(
    errors[tidy(fit)$source_normals],
    errors[!is.na(tidy(fit)$source) & !tidy(fit)$source_normals] - 0.03
  )
})

test_that("many small sites do as well as their pool", {
  rows <- few_rows(1500, 10, 600, 3000, n_features = 20, target_mean = 0.45)
  sites <- fit_rows(list(target = rows$target, source = split(rows$source, 1:20)))
  expect_lt(miss_of(sites, rows$test), miss_of(fit_rows(rows), rows$test) + 0.02)
  expect_equal(sum(summary(sites)$sources$weight), sum(tidy(sites)$weight * tidy(sites)$share))
})

test_that("a column that a source lacks does not make gaps abnormal", {
  rows <- each_frame(few_rows(1500, 10, 600, 1000), function(frame) {
    transform(frame, x4 = replace(x4, stats::runif(nrow(frame)) < 0.04, NA))
  })
  gappy <- transform(rows$test[1:1000, ], x4 = NA)
  for (source in list(rows$source[-4], transform(rows$source, x4 = NA))) {
    fit <- suppressMessages(seeded(tlnp(y ~ ., rows$target, source)))
    expect_lt(mean(scores_of(fit, gappy) > 0), 0.1)
    expect_lt(miss_of(fit, rows$test), 0.5)
  }
  expect_message(tlnp(y ~ ., rows$target, rows$target[-4], model = model_linear()), "lacks") |>
    expect_message("Left out 1510 rows") |>
    expect_message("no abnormal row")
})

test_that("rows far out in any one column are flagged", {
  for (n_target in c(0, 50)) {
    rows <- few_rows(2000, n_target, n_features = 8, target_mean = c(1, 0))
    fit <- fit_rows(rows)
    for (column in 1:8) {
      far <- rows$test[1:40, ]
      far[[column]] <- c(-20, 20)
      expect_gt(min(scores_of(fit, far)), 0)
    }
    expect_lt(tlnp_evaluate(fit, rows$test)$type1_lower, 0.05)
  }
})

test_that("a signal in the small difference of two columns is found", {
  draw <- function(normal, abnormal) {
    y <- rep(0:1, c(normal, abnormal))
    before <- stats::runif(length(y), 1000, 10000)
    data.frame(before = before, after = before - stats::rnorm(length(y), 50 + 100 * y, 20), y = y)
  }
  expect_lt(seeded(tlnp_evaluate(tlnp(y ~ ., draw(2000, 30)), draw(1000, 500)))$type2, 0.02)
})

test_that("with three labels, a source with flipped labels costs little", {
  costs <- vapply(
    1:8,
    function(seed) {
      rows <- few_rows(1000, 3, 500, 1000, n_source_normal = 500, seed = seed)
      rows$source$y <- rev(rows$source$y)
      miss_of(fit_rows(rows), rows$test) - miss_of(seeded(tlnp(y ~ ., rows$target)), rows$test)
    },
    0
  )
  expect_lt(mean(costs), 0.05)
})

test_that("the miss estimate counts what the one-class score catches", {
  rows <- each_frame(few_rows(2000, 30, 0, n_features = 60, target_mean = 0), function(frame) {
    for (row in which(frame$y == "abnormal")) {
      frame[row, sample(60, 1)] <- sample(c(-30, 30), 1)
    }
    frame
  })
  fit <- seeded(tlnp(y ~ ., rows$target))
  expect_equal(c(summary(fit)$miss_rate[[1]], tlnp_evaluate(fit, rows$test)$type2), c(0, 0))
})

many_labels <- function(normal, abnormal, risky = 1:60) {
  y <- rep(0:1, c(normal, abnormal))
  label <- c(sample(600, normal, TRUE), sample(risky, abnormal, TRUE))
  data.frame(x = stats::rnorm(length(y)), code = paste0("c", label), y = y)
}

test_that("a source teaches which of many labels are abnormal", {
  withr::local_seed(1)
  target <- many_labels(1500, 20)
  fit <- tlnp(y ~ ., target, many_labels(3000, 1000), alpha = 0.15)
  # A tenth of the normal rows have a risky label, so every abnormal row can be caught.
  expect_lt(suppressWarnings(miss_of(fit, many_labels(1000, 500))), 0.05)
  expect_lt(open_fit(fit)$report$features[["encoded"]], 10)
  # Twenty rows cannot show sixty labels, so the estimate with no source must not borrow from it.
  expect_gt(summary(fit)$miss_rate_without_source[["estimate"]], 0.4)
})

test_that("labels that say nothing do not flatter the miss estimate", {
  stated <- vapply(
    1:4,
    function(seed) {
      fit <- withr::with_seed(seed, tlnp(y ~ ., many_labels(1500, 150, 1:600)))
      summary(fit)$miss_rate[["estimate"]]
    },
    0
  )
  expect_gt(mean(stated), 0.92)
})

test_that("the useful sources are pooled without the others", {
  draw <- function(normal, abnormal, shift, seed) {
    few_rows(normal, abnormal, 0, 1500, n_features = 8, target_mean = shift, seed = seed)
  }
  rows <- draw(1500, 30, 0.6, 1)
  sites <- lapply(1:8, function(site) draw(100, 60, if (site <= 3) 0.6 else -0.6, site + 1)$target)
  fit <- fit_rows(list(target = rows$target, source = sites))
  errors <- tapply(tidy(fit)$error, tidy(fit)$source, stats::median)
  expect_lt(errors[["(useful sources)"]], errors[["(all sources)"]] - 0.2)
  sources <- summary(fit)$sources
  expect_lt(sum(sources$weight[!sources$source %in% paste0("source", 1:3)]), 0.05)
})

test_that("a heavy tail hides neither its column's other side nor another column", {
  rows <- each_frame(few_rows(3000, 40, n_features = 6), function(frame) {
    transform(frame, x5 = exp(2.5 * stats::rnorm(nrow(frame))))
  })
  fit <- fit_rows(rows)
  far <- rows$test[1:40, ]
  expect_gt(min(scores_of(fit, transform(far, x5 = -20 * stats::sd(rows$target$x5)))), 0)
  expect_gt(min(scores_of(fit, transform(far, x1 = -20))), 0)
})

test_that("the one-class score leaves bounded columns and labels their ranking", {
  for (bound in list(stats::pnorm, function(x) cut(x, c(-Inf, -1, 0, 1, Inf)))) {
    rows <- each_frame(few_rows(1500, 60, n_test = 2000), function(frame) {
      data.frame(lapply(frame[1:4], bound), y = frame$y)
    })
    looser <- tlnp_evaluate(tlnp_recalibrate(fit_rows(rows), alpha = 0.3), rows$test)
    expect_gt(looser$type1, 0.2)
    expect_lt(looser$type2, 0.18)
  }
})
