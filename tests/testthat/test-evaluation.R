rows <- few_rows(n_test = 1000, target_mean = c(2, 1, 0, 0))
fit <- fit_rows(rows)

test_that("errors have exact binomial intervals", {
  errors <- tlnp_evaluate(fit, rows$test, level = 0.9)
  wrong <- tapply(predict(fit, rows$test)$.pred_class != rows$test$y, rows$test$y, sum)
  for (type in 1:2) {
    oracle <- stats::binom.test(wrong[[type]], 1000, conf.level = 0.9)
    expect_equal(
      unname(unlist(errors[3 * type - 2:0])),
      unname(c(oracle$estimate, oracle$conf.int))
    )
  }
  expect_true(is.na(tlnp_evaluate(fit, rows$test[1:1000, ])$type2))
})

test_that("the matched miss rate shares out ties", {
  expect_equal(matched_miss(new_sample(1:100), new_sample(c(90, 95, 96, 99)), 0.05), 0.5)
  # The cut is 1. Of the 10 normal rows there, 4 must be flagged beside the one above.
  expect_equal(
    matched_miss(new_sample(rep(0:2, c(89, 10, 1))), new_sample(c(0, 1, 1, 2)), 0.05),
    (1 + 2 * 0.6) / 4
  )
})

test_that("the ROC band covers the true curve", {
  withr::local_seed(1)
  alpha <- c(0.01, 0.05, 0.3)
  truth <- stats::pnorm(stats::qnorm(1 - alpha) - 2)
  covered <- replicate(400, {
    band <- roc_band(new_sample(stats::rnorm(400)), new_sample(stats::rnorm(80, 2)), alpha, 0.8)
    c(band$type2_lower <= truth, truth <= band$type2_upper)
  })
  expect_gte(min(rowMeans(covered)), 0.9)
  roc <- tlnp_roc(fit, rows$test)
  expect_equal(roc$type2[roc$alpha == 0.05], tlnp_evaluate(fit, rows$test)$matched_type2)
  expect_true(all(roc$type2_lower <= roc$type2 & roc$type2 <= roc$type2_upper))
  expect_lt(with(roc[roc$alpha == 0.1, ], type2_upper - type2_lower), 0.15)
})

test_that("paired intervals have about their nominal coverage", {
  withr::local_seed(1)
  truth <- diff(stats::pnorm(stats::qnorm(0.95) - c(2, 1.6)))
  covered <- replicate(400, {
    shared <- list(normal = stats::rnorm(500), abnormal = stats::rnorm(300))
    scores <- lapply(c(2, 1.6), function(shift) {
      Map(
        function(x, mean) new_sample(0.8 * x + 0.6 * stats::rnorm(length(x)) + mean),
        shared,
        c(0, shift)
      )
    })
    with(miss_differences(scores[[2]], scores[[1]], 0.05, 0.9), lower <= truth && truth <= upper)
  })
  expect_gt(mean(covered), 0.87)
  expect_lt(mean(covered), 0.97)
})

test_that("a comparison is at equal false alarms, and says where one is better", {
  weak <- seeded(tlnp(y ~ x2, rows$target))
  loose <- tlnp_recalibrate(fit, alpha = 0.3)
  comparison <- tlnp_compare(fit, weak, loose, new_data = rows$test)
  expect_equal(
    comparison$differences$difference,
    comparison$errors$matched_type2[-1] - comparison$errors$matched_type2[1]
  )
  expect_equal(comparison$differences$difference[2], 0)
  expect_equal(comparison$ranges[1:2], tibble::tibble(detector = "weak", better = "fit"))
  expect_match(printed(comparison), '"fit" misses fewer than "weak"')
  expect_equal(tlnp_compare(list(fit = fit, weak = weak, loose = loose), rows$test), comparison)
  expect_match(printed(tlnp_compare(fit, loose, new_data = rows$test)), "At no alpha")
  expect_error(tlnp_compare(fit, new_data = rows$test), "at least two")
})

test_that("importance finds the columns that carry the signal", {
  importance <- seeded(tlnp_importance(fit, rows$test))
  expect_equal(importance$column[1:2], c("x1", "x2"))
  expect_lt(max(abs(importance$importance[3:4])), 0.03)
})

test_that("tidiers and extractors agree with the fit", {
  augmented <- augment(fit, rows$test)
  expect_equal(augmented$.pred_score, scores_of(fit, rows$test))
  expect_equal(augmented[1:5], tibble::as_tibble(rows$test))
  expect_equal(with(glance(fit), n_training + n_calibration + n_abnormal), nobs(fit))
  expect_equal(nobs(fit), 430)
  expect_error(coef(fit_rows(rows, model = model_mlp())), "Only linear")

  first <- seeded(tlnp(y ~ . - x4, rows$target, rows$source))
  expect_identical(
    seeded(update(first, . ~ . - x3, alpha = 0.1, source = NULL))$program,
    seeded(tlnp(y ~ x1 + x2, rows$target, alpha = 0.1))$program
  )
})

test_that("print and summary state the guarantee, its assumption and the source's use", {
  text <- printed(summary(fit))
  expect_match(text, "with probability 95%, it flags at most 5% of normal rows")
  expect_match(text, "like the [0-9]+ calibration rows, and that rows are independent")
  expect_match(text, "With no source: [0-9]+%")
  expect_match(text, "30 rows cannot tell")
  expect_match(printed(fit), "The source carries [0-9]+% of the weight")
  expect_match(printed(fit_rows(rows, delta = NULL)), "No guarantee")
  noisy <- few_rows(1000, 60, 2000, n_features = 300, target_mean = 0.18)
  expect_equal(summary(fit_rows(noisy, model = model_linear()))$sources$verdict, "helped")
})

test_that("every plot draws, with labelled axes", {
  withr::local_pdf(NULL)
  named <- seeded(tlnp(y ~ ., rows$target, list("{a}" = rows$source, b = rows$source)))
  fits <- list(
    named,
    seeded(tlnp(y ~ ., rows$target)),
    fit_rows(rows, method = "paper"),
    fit_rows(rows, method = "tlod"),
    fit_rows(rows, method = "target_np")
  )
  results <- list(
    tlnp_roc(fit, rows$test),
    tlnp_compare(fit, named, new_data = rows$test),
    tlnp_importance(fit, rows$test, repeats = 1),
    tlnp_importance(fit, rows$test, rows = 1:2)
  )
  plots <- expect_silent(c(
    lapply(results, plot),
    do.call(
      c,
      lapply(fits, function(x) {
        lapply(c("scores", "transfer", "loss"), function(type) plot(x, type = type))
      })
    )
  ))
  for (drawn in plots) {
    expect_true(all(nzchar(unlist(drawn$labels[c("x", "y")]))))
  }
  expect_setequal(
    as.character(autoplot(named, "transfer")$data$panel),
    c("{a}", "b", "(all sources)")
  )
})
