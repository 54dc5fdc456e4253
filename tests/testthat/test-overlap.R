rows <- few_rows(n_normal = 1000, n_source_normal = 300)

test_that("the target's rows are left out of a source, also beside rows of zeros", {
  zeroed <- each_frame(rows, function(frame) {
    frame[stats::runif(nrow(frame)) < 0.15, 1:4] <- 0
    frame
  })
  for (data in list(rows, zeroed)) {
    for_each_interface(function(fit) {
      expected <- expect_silent(fit(data$target, data$source))
      expect_message(
        found <- fit(data$target, rbind(data$source, data$target)),
        "Left out 1030 rows",
        class = "tlnp_message_overlap"
      )
      expect_identical(found$program, expected$program)
    })
  }
})

test_that("a source with the target's abnormal rows does not help on noise", {
  noise <- few_rows(target_mean = 0, n_features = 10)
  path <- withr::local_tempfile()
  utils::write.csv(rbind(noise$source, noise$target[401:430, ]), path, row.names = FALSE)
  expect_message(
    fit <- seeded(tlnp(y ~ ., noise$target, utils::read.csv(path))),
    "Left out 30 rows"
  )
  expect_gt(summary(fit)$miss_rate[["estimate"]], 0.8)
  expect_equal(summary(fit)$sources$verdict, "cannot tell")
})

test_that("discrete rows that match by nature are no overlap", {
  binary <- each_frame(
    few_rows(2000, n_source_normal = 3000, n_test = 1000, n_features = 12),
    function(frame) {
      frame <- unique(cbind(as.data.frame(frame[1:12] > 0), frame["y"]))
      frame[sample(nrow(frame)), ]
    }
  )
  fit <- expect_silent(fit_rows(binary, model = quick_models))
  expect_silent(tlnp_evaluate(fit, binary$test))
  for (digits in c(-1, 0, 0.5, 1)) {
    coarse <- each_frame(rows, function(frame) cbind(round(frame[1:3] * 10^digits), frame["y"]))
    coarse$target$x1[seq(1, 900, 100)] <- 1
    expect_silent(tlnp_recalibrate(fit_rows(coarse, model = quick_models), new_data = coarse$test))
  }
})

test_that("training rows cannot recalibrate, and get a warning when they test", {
  fit <- fit_rows(rows)
  for (data in list(rows$target, rows$source, rbind(rows$test, rows$target[1:300, ]))) {
    expect_error(tlnp_recalibrate(fit, new_data = data), class = "tlnp_error_overlap")
    expect_warning(tlnp_evaluate(fit, data), class = "tlnp_warning_overlap")
  }
  expect_warning(tlnp_roc(fit, rows$target), class = "tlnp_warning_overlap")
  expect_silent(tlnp_evaluate(fit, rows$test))
})

test_that("row numbers and dates are no predictors, unless a formula names them", {
  path <- withr::local_tempfile()
  utils::write.csv(rows$target, path)
  data <- transform(
    utils::read.csv(path),
    day = .Date(seq_len(1030)),
    at = .POSIXct(1:1030),
    case = seeded(sample(5000, 1030))
  )
  for_each_interface(function(fit) {
    detector <- fit(data, rows$source)
    expect_setequal(names(summary(detector)$ignored), c("X", "day", "at", "case"))
    expect_equal(
      scores_of(detector, rows$test),
      scores_of(fit(rows$target, rows$source), rows$test),
      tolerance = 1e-4
    )
  })
  expect_named(
    coef(suppressMessages(tlnp(
      y ~ . + day - at,
      data,
      model = model_linear(),
      control = tlnp_control(scaling = "standard")
    ))),
    c("(Intercept)", paste0("x", 1:4), "day")
  )
  skip_if_not_installed("recipes")
  recipe <- recipes::step_date(recipes::recipe(y ~ x1 + day, data), day, features = "month")
  expect_equal(
    predictors_of(tlnp(recipe, data, model = model_linear())),
    c("x1", "day_month")
  )
})

test_that("the miss estimate is that of the real threshold, or there is none", {
  fit <- fit_rows(rows)
  drifted <- few_rows(n_test = 1000, seed = 2)$test
  drifted$x1[1:1000] <- drifted$x1[1:1000] + 4
  moved <- tlnp_recalibrate(fit, new_data = drifted)
  expect_equal(summary(moved)$miss_rate[[1]], tlnp_evaluate(moved, drifted)$type2)
  expect_match(
    printed(summary(tlnp_recalibrate(fit, new_data = drifted[1:1000, 1:4]))),
    "could not be estimated"
  )
  covered <- vapply(
    1:10,
    function(seed) {
      rows <- few_rows(2000, 60, n_test = 2000, seed = seed)
      fit <- fit_rows(rows, method = "constrained", delta = NULL)
      findInterval(tlnp_evaluate(fit, rows$test)$type2, summary(fit)$miss_rate[-1]) == 1
    },
    NA
  )
  expect_gte(sum(covered), 9)
})

test_that("a copy is found after rounding, and with columns that it lost", {
  wide <- few_rows(1000, n_source_normal = 300, n_features = 8)
  changed <- function(change) cbind(as.data.frame(lapply(wide$target[1:8], change)), wide$target[9])
  single <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)
  copies <- list(
    changed(function(x) signif(x, 6)),
    changed(function(x) signif(x, 3)),
    changed(function(x) round(x, 2)),
    changed(single),
    transform(wide$target, x2 = NA),
    transform(changed(function(x) round(x, 3)), x1 = NA, x7 = NA)
  )
  for (copy in copies) {
    for (source in list(copy, rbind(wide$source, copy), list(a = wide$source[-3], b = copy))) {
      messages <- capture_messages(try(fit_line(wide$target, source), silent = TRUE))
      expect_match(messages, "Left out 1030 rows", all = FALSE)
    }
  }
  expect_message(fit_line(wide$target, rbind(wide$source, copies[[1]][1001:1030, ])), "out 30 rows")
  expect_message(fit_line(copies[[3]], rbind(wide$source, wide$target)), "Left out 1030 rows")
  expect_message(fit_line(rbind(wide$target, copies[[2]])), "2060 rows count as 1030 units")
})

test_that("rows that are only close are no copies", {
  withr::local_seed(1)
  for (columns in 1:3) {
    for (digits in 1:4) {
      coarse <- round(gaussian_rows(2000, 500, columns = columns), digits)
      expect_silent(fit_line(gaussian_rows(3000, 50, columns = columns), coarse))
      expect_silent(fit_line(round(gaussian_rows(3000, 50, columns = columns), digits), coarse))
    }
  }
})

test_that("training rows are known after a source that lacks a column and holds them", {
  fit <- suppressMessages(fit_line(rows$target, rbind(rows$source, rows$target)[-1]))
  expect_error(tlnp_recalibrate(fit, new_data = rows$target), class = "tlnp_error_overlap")
})

test_that("training rows are known after they lost some digits", {
  fit <- fit_line(rows$target)
  rounded <- rapply(rows$target, signif, "numeric", how = "replace", digits = 6)
  expect_error(tlnp_recalibrate(fit, new_data = rounded), class = "tlnp_error_overlap")
  expect_warning(tlnp_evaluate(fit, rounded), class = "tlnp_warning_overlap")
})
