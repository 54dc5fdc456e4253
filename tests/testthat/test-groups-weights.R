grouped_rows <- function(normal, abnormal, chances = c(a = 4, b = 2, c = 1, d = 1)) {
  rows <- gaussian_rows(normal, abnormal, 1, 2)
  rows$g <- sample(names(chances), nrow(rows), TRUE, chances)
  rows$X1 <- rows$X1 + match(rows$g, letters) / 2
  rows
}

test_that("the guarantee holds in all groups at once", {
  withr::local_seed(1)
  worst <- replicate(100, {
    line <- coef(fit_line(grouped_rows(1600, 40), by = "g", formula = y ~ X1 + X2, delta = 0.2))
    centres <- line[[1]] + line[paste("g =", letters[1:4])] + line[["X1"]] * 1:4 / 2
    max(stats::pnorm(centres / sqrt(sum(line[2:3]^2))))
  })
  expect_guarantee(worst, delta = 0.2)
  expect_gt(mean(worst > 0.05), 0.05)
})

test_that("errors, p-values and the miss estimate are by group", {
  withr::local_seed(1)
  test <- grouped_rows(20000, 4000)
  for_each_interface(function(fit) {
    detector <- fit(grouped_rows(3000, 80), by = "g")
    expect_match(printed(detector), "exact.* in each of 4 groups of g at once")
    errors <- tlnp_evaluate(detector, test, by = "g")
    flags <- predict(detector, test)$.pred_class == 1
    expect_equal(errors$type1, as.vector(tapply(flags[1:20000], test$g[1:20000], mean)))
    expect_equal(errors$g, letters[1:4])
    p <- predict(detector, test[1:20000, ], "p_value")[[1]]
    expect_lt(max(abs(tapply(p, test$g[1:20000], mean) - 0.5)), 0.06)
    expect_equal(findInterval(mean(!flags[-(1:20000)]), summary(detector)$miss_rate[-1]), 1)
    expect_no_error(ggplot2::ggplot_build(autoplot(detector)))
  })
})

test_that("a row of a group with no threshold gets NA, with a warning", {
  withr::local_seed(1)
  data <- grouped_rows(2000, 40, c(a = 50, b = 48, c = 2))
  expect_warning(
    fit <- fit_line(data, by = "g", formula = y ~ X1 + X2),
    "g = c",
    class = "tlnp_warning_small_groups"
  )
  far <- data.frame(X1 = 50, X2 = 50, g = c("a", "c", "{z}", NA))
  expect_warning(scores <- scores_of(fit, far), "3 rows cannot be flagged")
  expect_true(scores[1] > 0 && all(is.na(scores[-1])))
  expect_equal(suppressWarnings(is.na(predict(fit, far)$.pred_class)), 1:4 > 1)
  expect_error(predict(fit, far[1:2]), '"g"')
  expect_error(fit_line(data, by = "X1"), "coarser groups", class = "tlnp_error_too_few_normals")
  wider <- tlnp_recalibrate(fit, new_data = grouped_rows(2000, 0))
  expect_gt(scores_of(wider, far[2, ]), 0)
  expect_match(
    printed(tlnp_recalibrate(fit_line(data[-4]), new_data = grouped_rows(2000, 0), by = "g")),
    "4 groups"
  )
})

test_that("small groups share a threshold, whose guarantee holds for them together", {
  withr::local_seed(1)
  chances <- c(a = 60, b = 30, stats::setNames(rep(1:2 / 2, 7), letters[3:16]))
  centres <- 1:16 / 2
  worst <- replicate(60, {
    data <- grouped_rows(2000, 40, chances)
    expect_warning(fit <- fit_line(data, by = "g", formula = y ~ X1 + X2, delta = 0.2), "share one")
    at_centres <- scores_of(fit, data.frame(X1 = centres, X2 = 0, g = letters[1:16]))
    rates <- stats::pnorm(at_centres / sqrt(sum(coef(fit)[2:3]^2)))
    max(rates[1:2], stats::weighted.mean(rates[-(1:2)], chances[-(1:2)]))
  })
  expect_guarantee(worst, delta = 0.2)
  data <- grouped_rows(4000, 40, c(a = 90, b = 5, c = 5))
  apart <- fit_line(data, by = "g", formula = y ~ X1 + X2)
  expect_match(printed(apart), "3 groups")
  expect_warning(strict <- tlnp_recalibrate(apart, alpha = 0.02), "share one")
  expect_match(printed(strict), "2 groups.*small groups share")
  expect_false(anyNA(scores_of(strict, data)))
  expect_identical(scores_of(tlnp_recalibrate(strict, alpha = 0.05), data), scores_of(apart, data))
})

test_that("weights train as glm()'s do", {
  data <- seeded(transform(gaussian_rows(400, 100), w = stats::rexp(500)))
  data$w <- data$w / stats::ave(data$w, data$y)
  fit <- tlnp(
    y ~ .,
    data,
    weights = "w",
    method = "target_threshold",
    model = model_linear(0),
    delta = NULL,
    control = tlnp_control(scaling = "none")
  )
  oracle <- stats::glm(y ~ . - w, stats::quasibinomial(), data, weights = w)
  expect_equal(coef(fit)[-1], coef(oracle)[-1], tolerance = 2e-3)
})

test_that("weights undo a biased sample, in the guarantee and the estimates", {
  withr::local_seed(1)
  results <- replicate(60, {
    rows <- gaussian_rows(4000, 400, 1, 2)
    rows$w <- ifelse(rows$X1 > 0.5, 4, 1)
    fit <- fit_line(rows[stats::runif(4400) < 1 / rows$w, ], weights = "w")
    chance <- predict(fit, data.frame(X1 = 0.5, X2 = 0.5), "prob")$.pred_1
    c(gaussian_type1(fit), summary(fit)$miss_rate[[1]] - true_miss(fit, 1), chance)
  })
  expect_guarantee(results[1, ])
  expect_lt(abs(mean(results[2, ])), 0.03)
  expect_equal(mean(results[3, ]), 1 / 11, tolerance = 0.1)
})

test_that("whole weights evaluate as repeated rows do, and weight 0 leaves a row out", {
  rows <- few_rows()
  fit <- fit_rows(rows)
  test <- cbind(rows$test, w = 0:3)
  repeated <- test[rep(1:400, test$w), ]
  rates <- c("type1", "type2", "matched_type2")
  expected <- tlnp_evaluate(fit, repeated, cluster = FALSE)[rates]
  expect_equal(tlnp_evaluate(fit, test, weights = "w")[rates], expected)
  chance <- predict(fit, test, "prob")$.pred_normal
  expect_equal(
    miss_rate_at_alpha_vec(test$y, chance, abnormal = "abnormal", case_weights = test$w),
    expected$matched_type2
  )
  padded <- rbind(cbind(rows$target, w = 2), cbind(rows$test, w = 0))
  expect_identical(seeded(tlnp(y ~ ., padded, rows$source, weights = "w"))$program, fit$program)
})

test_that("case weights are taken in every interface", {
  data <- seeded(transform(gaussian_rows(600, 40), y = factor(y), w = stats::runif(640, 1, 3)))
  expected <- scores_of(interfaces$formula(data, weights = "w"), data)
  expect_identical(scores_of(interfaces$xy(data[1:7], weights = data$w), data), expected)
  cased <- transform(data, w = hardhat::importance_weights(w))
  for_each_interface(function(fit) expect_identical(scores_of(fit(cased), data[1:6]), expected))

  skip_if_not_installed("workflows")
  spec <- parsnip::set_engine(np_detector(), "tlnp", model = quick_models)
  workflow <- workflows::add_case_weights(workflows::workflow(y ~ ., spec), w)
  expect_identical(
    scores_of(workflows::extract_fit_engine(seeded(parsnip::fit(workflow, cased))), data),
    expected
  )

  skip_if_not_installed("mlr3")
  task <- mlr3::as_task_classif(data, target = "y", positive = "1")
  task$set_col_roles("w", "weights_learner")
  expect_identical(
    scores_of(seeded(mlr3::lrn("classif.tlnp", model = quick_models)$train(task))$model, data),
    expected
  )
  task <- mlr3::as_task_classif(
    seeded(transform(clustered_rows(), y = factor(y))),
    target = "y",
    positive = "1"
  )
  task$set_col_roles("id", "group")
  expect_match(printed(mlr3::lrn("classif.tlnp")$train(task)$model), "units \\(clusters\\)")
})

test_that("the guarantee holds where the high scores were undersampled", {
  withr::local_seed(1)
  chances <- list(function(x) ifelse(x > 1.8, 1 / 30, 1), function(x) stats::plogis(-1.5 * x))
  for (chance in chances) {
    type1 <- replicate(300, {
      x <- stats::rnorm(5000)
      x <- x[stats::runif(5000) < chance(x)]
      stats::pnorm(-guaranteed_cut(new_sample(x, 1 / chance(x)), 0.05, 0.05)$score)
    })
    expect_guarantee(type1)
  }
})

test_that("frequencies count as the rows themselves", {
  skip_if_not_installed("hardhat")
  withr::local_seed(1)
  data <- gaussian_rows(20000, 200, columns = 3)
  data[1:3] <- lapply(data[1:3], function(x) findInterval(x, c(0, 1, 1.7)))
  counted <- vctrs::vec_count(data)
  patterns <- cbind(counted$key, n = hardhat::frequency_weights(counted$count))
  fits <- lapply(list(data, patterns), function(rows) expect_silent(fit_line(rows)))
  sizes <- c("n_training", "n_calibration", "n_abnormal", "exact")
  expect_equal(glance(fits[[2]])[sizes], glance(fits[[1]])[sizes])
  expect_equal(coef(fits[[2]]), coef(fits[[1]]), tolerance = 0.1)
  expect_equal(tlnp_evaluate(fits[[1]], patterns), tlnp_evaluate(fits[[1]], data))
  watched <- tlnp_monitor(fits[[1]], patterns)
  expect_equal(c(watched$n, watched$alarm), c(nrow(data), FALSE))
  expect_equal(nrow(tlnp_rows(fits[[2]])), nrow(patterns))
  skip_if_not_installed("parsnip")
  patterns$y <- factor(patterns$y)
  fitted <- parsnip::fit(np_detector(), y ~ ., patterns[1:4], case_weights = patterns$n)
  expect_equal(glance(fitted$fit)[sizes], glance(fits[[1]])[sizes])
})
