miss_of <- function(fit, rows) tlnp_evaluate(fit, rows$test)$matched_type2

test_that("a good source closes most of the gap to the best possible miss rate", {
  best <- stats::pnorm(stats::qnorm(0.95) - sqrt(15) / 2)
  gaps <- vapply(
    1:6,
    function(seed) {
      rows <- few_rows(2000, 25, 1500, 10000, n_features = 15, target_mean = 0.5, seed = seed)
      c(miss_of(fit_rows(rows), rows), miss_of(seeded(tlnp(y ~ ., rows$target)), rows)) - best
    },
    numeric(2)
  )
  expect_lt(mean(gaps[1, ]), 0.03)
  expect_lt(mean(gaps[1, ]), mean(gaps[2, ]) / 2)
})

test_that("bad sources get no weight, and the good one among them does", {
  rows <- few_rows(2000, 40, 1000, 5000, n_features = 20, target_mean = 0.45)
  bad <- function(mean) {
    few_rows(n_source = 500, n_features = 20, source_mean = mean, seed = 2)$source
  }
  sources <- list(opposite = bad(-0.5), good = rows$source, unrelated = bad(c(0.5, -0.5)))
  described <- summary(seeded(tlnp(y ~ ., rows$target, sources)))
  expect_equal(described$sources$source[1], "good")
  expect_gt(described$sources$weight[1], 0.2)
  expect_lt(max(described$sources$weight[-1]), 0.08)
  alone <- miss_of(seeded(tlnp(y ~ ., rows$target)), rows)
  expect_lt(miss_of(seeded(tlnp(y ~ ., rows$target, sources[-2])), rows), alone + 0.015)
})

test_that("a source's normal rows cancel what differs between sites", {
  rows <- few_rows(
    1500,
    10,
    1500,
    3000,
    n_features = 30,
    target_mean = 0.35,
    n_source_normal = 1500
  )
  rows$source[1:10] <- rows$source[1:10] + c(-3, 3)[col(rows$source[1:10]) %% 2 + 1]
  with_normals <- fit_rows(rows)
  rows$source <- rows$source[rows$source$y == "abnormal", ]
  expect_lt(miss_of(with_normals, rows), miss_of(fit_rows(rows), rows) - 0.05)
})

test_that("a domain column gives the fit of a list of sources", {
  rows <- few_rows(n_source_normal = 100)
  sources <- split(rows$source, c("a", "b"))
  all <- rbind(cbind(rows$target, site = "t"), cbind(rows$source, site = c("a", "b")))
  for_each_interface(function(fit) {
    expect_identical(
      scores_of(fit(all, domain = "site", target = "t"), rows$test),
      scores_of(fit(rows$target, sources), rows$test)
    )
    expect_error(fit(all, domain = "site", target = "x"), '"a", "b", and "t"')
    expect_error(fit(all, domain = "site"), "together")
  })
  candidates <- function(n) {
    nrow(tidy(seeded(tlnp(y ~ ., rows$target, rep(list(rows$source), n), model = model_linear()))))
  }
  expect_equal(candidates(6) - candidates(4), candidates(4) - candidates(2))
})

test_that("nonlinear families find what a linear one cannot", {
  rows <- each_frame(few_rows(1000, 100, 0, 1000, target_mean = 0), function(frame) {
    abnormal <- frame$y == "abnormal"
    frame$x1[abnormal] <- frame$x1[abnormal] / 3 + 2 * sample(c(-1, 1), sum(abnormal), TRUE)
    frame$x2[abnormal] <- frame$x1[abnormal]
    frame
  })
  miss <- function(model) miss_of(seeded(tlnp(y ~ ., rows$target, model = model)), rows)
  expect_gt(miss(model_linear()), 0.45)
  for (model in list(NULL, model_quadratic(), model_mlp(), model_kernel(), model_boost())) {
    expect_lt(miss(model), 0.2)
  }
})

test_that("held-out errors are honest on noise", {
  rows <- few_rows(1000, 60, 100, n_features = 100, target_mean = 0)
  expect_gt(summary(fit_rows(rows))$miss_rate[["estimate"]], 0.85)
})

test_that("linear members merge, and those of no weight are dropped", {
  rows <- few_rows(source_mean = -1)
  members <- function(fit) length(step_of(fit, "blend")$inputs)
  expect_lte(members(fit_rows(rows, model = model_linear())), 2)
  expect_equal(members(fit_rows(rows, model = model_kernel())), 1)
  fit <- fit_rows(rows, model = model_mlp())
  expect_equal(sum(tidy(fit)$weight), 1)
  expect_true(any(tidy(fit)$weight == 0))
  expect_equal(members(fit), 5 * sum(tidy(fit)$weight > 0))
})

test_that("it is sound from no abnormal target row to thousands", {
  for (n_target in c(0, 1, 2, 4, 10, 2000)) {
    rows <- few_rows(3500, n_target, n_test = 1000)
    fit <- fit_rows(rows)
    expect_lt(miss_of(fit, rows), 0.45)
    expect_equal(grepl("could not be estimated", printed(summary(fit))), n_target < 5)
  }
})

test_that("it is sound for alpha from 0.001 to 0.2", {
  rows <- few_rows(8000, n_test = 20000, target_mean = 1.6)
  for (alpha in c(0.001, 0.2)) {
    errors <- tlnp_evaluate(fit_rows(rows, alpha = alpha), rows$test)
    expect_lt(errors$type1_lower, alpha)
    expect_lt(errors$matched_type2, stats::pnorm(stats::qnorm(1 - alpha) - 3.2) + 0.06)
  }
})

test_that("the miss-rate interval covers the truth", {
  covered <- vapply(
    1:40,
    function(seed) {
      rows <- few_rows(n_target = 40, n_test = 2000, target_mean = 0.8, seed = seed)
      fit <- fit_rows(rows, model = quick_models)
      findInterval(tlnp_evaluate(fit, rows$test)$type2, summary(fit)$miss_rate[-1]) == 1
    },
    NA
  )
  expect_gte(mean(covered), 0.85)
})

test_that("probabilities are near the true ones, at either prevalence", {
  errors <- function(seed, method) {
    rows <- few_rows(4000, 400, n_test = 2000, seed = seed)
    fit <- fit_rows(rows, method = method)
    error_at <- function(prevalence) {
      chances <- predict(fit, rows$test, type = "prob", prevalence = prevalence)
      truth <- stats::plogis(rowSums(rows$test[1:4]) - 2 + stats::qlogis(prevalence %||% (1 / 11)))
      expect_equal(chances$.pred_normal, 1 - chances$.pred_abnormal)
      mean(abs(chances$.pred_abnormal - truth))
    }
    c(error_at(NULL), error_at(0.5))
  }
  expect_lt(max(sapply(1:4, errors, "blend")), 0.03)
  expect_lt(max(rowMeans(sapply(1:4, errors, "paper"))), 0.036)
  rows <- few_rows(n_target = 1)
  expect_error(predict(fit_rows(rows), rows$test, type = "prob"), "two abnormal")
})
