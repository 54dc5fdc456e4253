threshold_rank <- function(n, alpha, delta) n - allowed_alarms(n, alpha, delta)

test_that("the order statistic has its known values, and is the least that keeps the guarantee", {
  expect_equal(threshold_rank(c(59, 100, 500, 1000, 4000), 0.05, 0.05), c(59, 99, 484, 962, 3823))
  expect_equal(fewest_calibration_rows(0.05, 0.05), 59)
  withr::local_seed(1)
  for (i in 1:200) {
    alpha <- stats::runif(1, 0.002, 0.5)
    delta <- stats::runif(1, 0.001, 0.5)
    n <- fewest_calibration_rows(alpha, delta) + sample(0:500, 1)
    violations <- stats::pbinom(seq_len(n) - 1, n, 1 - alpha, lower.tail = FALSE)
    expect_equal(threshold_rank(n, alpha, delta), which(violations <= delta)[1])
    size <- calibration_size(n + 5, alpha, delta)
    expect_true(size <= n && threshold_rank(size, alpha, delta) <= size)
  }
})

test_that("named calibration rows set the threshold and the p-values", {
  rows <- few_rows(n_normal = 800)
  fit <- fit_rows(rows, control = tlnp_control(calibration_rows = 301:830))
  calibration <- scores_of(fit, rows$target[301:800, ])
  expect_true(
    sort(calibration)[484] < 0 && sort(calibration)[484] > -1e-4 && sort(calibration)[485] > 0
  )
  expect_equal(glance(fit)$n_abnormal, 30)
  test <- scores_of(fit, rows$test)
  expect_equal(
    predict(fit, rows$test, type = "p_value")$.pred_p_value,
    vapply(test, function(score) (1 + sum(calibration >= score)) / 501, 0)
  )
  expect_equal(predict(fit, rows$test)$.pred_class == "abnormal", test > 0)
  expect_equal(
    glance(fit_rows(rows, control = tlnp_control(calibration = 0.25)))$n_calibration,
    200
  )
})

test_that("calibration rows reach nothing but the threshold", {
  rows <- each_frame(few_rows(), function(frame) {
    cbind(frame, kind = sample(letters[1:3], nrow(frame), TRUE))
  })
  changed <- rows$target
  changed[1:200, c("x1", "x2", "kind")] <- list(1000 * changed$x1[1:200], NA, "z")
  control <- tlnp_control(calibration_rows = seq_len(430) <= 200)
  learned <- function(fit) {
    fit[c("schema", "program", "probability", "report", "reference", "fingerprints")]
  }
  for_each_interface(function(fit) {
    for (method in c("blend", "paper")) {
      expect_identical(
        learned(fit(changed, rows$source, method = method, control = control)),
        learned(fit(rows$target, rows$source, method = method, control = control))
      )
    }
  })
  scaled <- function(data) seeded(tlnp(y ~ scale(x1) + poly(x3, 2), data, control = control))
  expect_identical(learned(scaled(changed)), learned(scaled(rows$target)))
})

test_that("the true false-alarm rate exceeds alpha in about delta of the fits", {
  withr::local_seed(1)
  control <- tlnp_control(scaling = "standard", folds = 2, lambda_source = 1)
  type1 <- replicate(200, {
    rows <- tlnp_simulate(200, 20, 50, n_test = 0, n_features = 30)
    gaussian_type1(tlnp(
      y ~ .,
      rows$target,
      rows$source,
      model = model_linear(0.001),
      alpha = 0.1,
      delta = 0.2,
      control = control
    ))
  })
  expect_gt(stats::binom.test(sum(type1 > 0.1), 200, 0.2)$p.value, 0.01)
})

test_that("the guarantee holds on tied scores", {
  withr::local_seed(1)
  chances <- c(a = 0.5, b = 0.39, c = 0.06, d = 0.05)
  draw <- function(n, chances) sample(letters[1:4], n, TRUE, chances)
  type1 <- replicate(100, {
    data <- data.frame(x = c(draw(200, chances), draw(30, 1:4)), y = rep(0:1, c(200, 30)))
    fit <- tlnp(y ~ x, data, alpha = 0.1, model = model_linear(0.01))
    sum(chances[predict(fit, data.frame(x = names(chances)))$.pred_class == 1])
  })
  expect_gt(stats::binom.test(sum(type1 > 0.1), 100, 0.05, "greater")$p.value, 0.01)
  expect_gt(mean(type1), 0.02)
})

test_that("rounding cannot lift tied rows over the threshold", {
  tied <- each_frame(few_rows(), function(frame) data.frame(x = round(frame$x1), y = frame$y))
  for (delta in list(0.05, NULL)) {
    for (method in c("blend", "paper")) {
      scores <- scores_of(fit_rows(tied, method = method, delta = delta), tied$test)
      expect_gt(min(abs(scores)), 1e-6)
    }
  }
})

test_that("too few normal rows is an error with the number needed and an alpha that works", {
  rows <- few_rows(n_normal = 50, n_target = 10)
  for_each_interface(function(fit) {
    expect_error(
      fit(rows$target),
      "need 59 normal.*64.*0.0645",
      class = "tlnp_error_too_few_normals"
    )
    expect_s3_class(fit(rows$target, alpha = 0.0645), "tlnp")
  })
  expect_s3_class(fit_rows(few_rows(n_normal = 64)), "tlnp")
  expect_no_warning(expect_error(
    fit_rows(rows, alpha = 1e-320),
    class = "tlnp_error_too_few_normals"
  ))
  expect_error(fit_rows(few_rows(), control = tlnp_control(calibration = 0.1)), "There are 40")
  expect_error(
    fit_rows(few_rows(), control = tlnp_control(calibration_rows = 1:400)),
    "hold out fewer"
  )
  expect_error(
    fit_rows(few_rows(), control = tlnp_control(calibration_rows = 999)),
    "among the 430"
  )
})

test_that("recalibration moves the threshold and nothing else", {
  rows <- few_rows(n_test = 1000)
  control <- tlnp_control(calibration_rows = 1:300)
  fit <- fit_rows(rows, control = control)
  looser <- tlnp_recalibrate(fit, alpha = 0.2, delta = 0.1)
  expect_equal(
    sum(scores_of(looser, rows$target[1:300, ]) > 0),
    300 - threshold_rank(300, 0.2, 0.1)
  )
  # The one-class score stays near the threshold, wherever that is.
  by_blend <- with(score_new_data(open_fit(fit), rows$test), blend > unusual)
  expect_gt(mean(by_blend), 0.9)
  expect_lt(stats::sd((scores_of(looser, rows$test) - scores_of(fit, rows$test))[by_blend]), 1e-12)
  expect_lt(summary(looser)$miss_rate[[1]], summary(fit)$miss_rate[[1]])
  expect_error(tlnp_recalibrate(fit, alpha = 0.001), class = "tlnp_error_too_few_normals")

  drifted <- transform(rows$test, x1 = x1 + 2)
  for (start in list(fit, fit_rows(rows, delta = NULL))) {
    for (fresh in list(drifted, drifted[1:1000, 1:4])) {
      expect_equal(tlnp_evaluate(tlnp_recalibrate(start, new_data = fresh), drifted)$type1, 0.038)
    }
  }
  expect_error(tlnp_recalibrate(fit_rows(rows, delta = NULL), delta = 0.05), "fresh normal rows")
})

test_that("with a domain, only the target's rows evaluate and recalibrate", {
  rows <- few_rows(n_source_normal = 100)
  fit <- tlnp(
    y ~ .,
    rbind(cbind(rows$target, site = "t"), cbind(rows$source, site = "s")),
    domain = "site",
    target = "t"
  )
  mixed <- rbind(cbind(rows$test, site = "t"), cbind(rows$source, site = "s"))
  expect_message(errors <- tlnp_evaluate(fit, mixed), "300 rows from outside")
  expect_equal(errors, tlnp_evaluate(fit, rows$test))
  expect_equal(glance(suppressMessages(tlnp_recalibrate(fit, new_data = mixed)))$n_calibration, 200)
  other <- cbind(few_rows(n_source_normal = 100, seed = 2)$source, site = "s")
  expect_equal(tlnp_evaluate(fit, other)$n_normal, 100)
  expect_error(tlnp_recalibrate(fit, new_data = other), "No row of `new_data` is from the target")
})
