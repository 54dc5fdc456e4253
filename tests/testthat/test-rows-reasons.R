rows <- few_rows(1500, 60, target_mean = c(2, 1, 0, 0))

test_that("every target row has its role, and calibration rows have predict()'s scores", {
  both <- rbind(cbind(rows$source, site = "there"), cbind(rows$target, site = "here"))
  both$y[205] <- NA
  fit <- suppressMessages(seeded(tlnp(y ~ ., both, domain = "site", target = "here")))
  record <- tlnp_rows(fit)
  expect_identical(record$.row, 201:1760)
  expect_identical(record$.row[record$role == "unused"], 205L)
  expect_identical(is.na(record$.pred_score), record$role == "unused")
  calibrating <- record[record$role == "calibration", ]
  expect_equal(nrow(calibrating), glance(fit)$n_calibration)
  predicted <- augment(fit, both[calibrating$.row, ])
  expect_equal(calibrating[3:4], predicted[c(".pred_score", ".pred_p_value")])
})

test_that("training rows are scored by models that did not see them", {
  noise <- few_rows(1000, 100, 0, n_features = 10, target_mean = 0)$target
  fit <- seeded(tlnp(y ~ ., noise, model = model_boost(300, penalty = 1e-4, learning_rate = 0.3)))
  record <- tlnp_rows(fit)
  abnormal <- noise$y == "abnormal"
  expect_gt(mean(scores_of(fit, noise[abnormal, ]) > 0), 0.9)
  expect_lt(mean(record$.pred_score[abnormal] > 0), 0.15)
  expect_equal(mean(record$.pred_p_value[record$role == "training"]), 0.5, tolerance = 0.1)
  plotted <- autoplot(fit)$data
  expect_lt(mean(plotted$score[plotted$group == "Target abnormal (held out)"] > 0), 0.15)
})

test_that("hidden abnormal rows come first among the normal ones", {
  clear <- few_rows(1500, 60, target_mean = 3)
  clear$target$y[1501:1510] <- "normal"
  record <- tlnp_rows(fit_rows(clear))[1:1510, ]
  expect_setequal(utils::head(record$.row[order(-record$.pred_score)], 10), 1501:1510)
})

test_that("one row's reasons are a linear score's own terms", {
  control <- tlnp_control(scaling = "standard")
  fit <- fit_rows(rows, model = model_linear(), control = control)
  live <- data.frame(x1 = 3, x2 = -2, x3 = 1, x4 = 2)
  reasons <- tlnp_importance(fit, live, rows = 1)
  # The normal rows' mean is 0.
  expect_lt(max(abs(reasons$contribution - (coef(fit)[-1] * unlist(live))[reasons$column])), 0.1)
  among <- tlnp_importance(fit, rbind(rows$test[1:4], live), rows = c(401, 7))
  expect_equal(among$contribution[1:4], reasons$contribution)
})

test_that("they are exactly the coefficients times the distance from the normal rows' quantiles", {
  fit <- fit_rows(rows, model = model_linear(), control = tlnp_control(scaling = "none"))
  trained <- rows$target[tlnp_rows(fit)$role == "training" & rows$target$y == "normal", 1:4]
  # Each quantile is moved a quarter of the way to the next lower value.
  ranks <- ceiling((1:6 - 0.5) / 6 * nrow(trained))
  typical <- vapply(trained, function(x) mean(0.75 * sort(x)[ranks] + 0.25 * sort(x)[ranks - 1]), 0)
  why <- tlnp_importance(fit, rows$test[400, ], rows = 1)
  expected <- coef(fit)[-1] * (unlist(rows$test[400, 1:4]) - typical)
  expect_equal(why$contribution, unname(expected[why$column]), tolerance = 1e-5)
})

test_that("a row with a gap, a label, a date and an ignored column is explained", {
  mixed <- each_frame(rows, function(frame) {
    n <- nrow(frame)
    odd <- frame$y == "abnormal" & stats::runif(n) < 0.7
    frame$kind <- factor(ifelse(odd, "odd", sample(c("a", "b"), n, TRUE)))
    frame$day <- as.Date("2020-01-01") + sample(300, n, TRUE)
    frame$id <- paste0("p", sample(1e8, n))
    frame$pair <- matrix(stats::rnorm(2 * n), n)
    frame
  })
  fit <- seeded(tlnp(y ~ x1 + x2 + kind + day + id + pair, mixed$target))
  live <- mixed$test[1, ]
  live[c("x1", "x2", "kind", "day")] <- list(0, NA, "odd", "2020-03-01")
  reasons <- tlnp_importance(fit, live[names(live) != "y"], rows = 1)
  expect_identical(reasons$column[1], "kind")
  expect_identical(reasons$column[is.na(reasons$contribution)], "pair")
  expect_false("id" %in% reasons$column)
  expect_false(anyNA(tlnp_importance(fit, mixed$test, rows = 1)$contribution))
})

test_that("a fit of format 1 is explained against the rows beside it, and has no record", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  fit <- saved$cases[[1]]$fit
  expect_false(anyNA(tlnp_importance(fit, saved$data, rows = 1)$contribution))
  expect_error(tlnp_rows(fit), "Fit it again", class = "tlnp_error")
})

test_that("fifty sources print as a short table, with one sign for their gain", {
  sites <- few_rows(600, 30, 2500, 0, n_features = 8, target_mean = 0.6)
  sites$source <- split(sites$source, 1:50)
  described <- summary(fit_rows(sites))
  lines <- utils::capture.output(print(described))
  expect_lt(length(lines), 45)
  expect_false(is.unsorted(rev(described$sources$weight)))
  expect_equal(
    described$together$gain,
    described$miss_rate_without_source[[1]] - described$miss_rate[[1]],
    tolerance = 1e-9
  )
  expect_match(
    printed(described),
    sprintf("gain is %+.0f points", 100 * described$together$gain),
    fixed = TRUE
  )
  expect_equal(nrow(ggplot2::layer_data(autoplot(described$fit, "transfer"), 2)), 50)
})

test_that("the ROC curve of a small alpha reaches under it, on a logarithmic axis", {
  many <- few_rows(6000, n_test = 5000)
  roc <- tlnp_roc(fit_rows(many, alpha = 0.001, model = model_linear()), many$test)
  expect_equal(min(roc$alpha), 1e-4)
  expect_equal(min(ggplot2::layer_data(autoplot(roc), 2)$x), -4)
})
