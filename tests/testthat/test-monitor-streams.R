weather <- function(n, from = 0) {
  rows <- serial_rows(n, memory = 0.7, share = 0.1)
  season <- sin(2 * pi * (from + seq_len(n)) / 365)
  transform(rows, X1 = round(50 + 15 * season + 8 * X1), day = day + from)
}
series_fit <- seeded(tlnp(y ~ ., weather(2190), time = "day"))
days <- withr::with_seed(2, weather(1095, 2190))
names_column <- function(watched, name) vapply(watched$columns, `%in%`, NA, x = name)

test_that("a dead or stuck column is named soon, and while it lasts, however periods are cut", {
  for (length in c(1, 7, 30)) {
    stream <- transform(days, period = (seq_along(day) - 1) %/% length)
    expect_false(any(tlnp_monitor(series_fit, stream, "period")$alarm))
    for (value in c(NA, 30)) {
      stream$X1[400:799] <- value
      for (columns in list(names(stream), setdiff(names(stream), "day"))) {
        watched <- tlnp_monitor(series_fit, stream[columns], "period")
        named <- names_column(watched, "X1")
        end <- cumsum(watched$n)
        expect_true(all(named[end >= 460 & end < 800]))
        expect_false(any(named[end < 400 | end > 860]))
      }
    }
  }
})

test_that("a slight rise in flags adds up over short periods", {
  withr::local_seed(1)
  fit <- tlnp(y ~ ., gaussian_rows(6000, 50), model = model_linear())
  stream <- transform(gaussian_rows(8000, 0), period = rep(1:800, each = 10))
  stream[4001:8000, 1:6] <- stream[4001:8000, 1:6] + 0.2
  alarm <- tlnp_monitor(fit, stream, "period")$alarm
  expect_false(any(alarm[1:400]))
  expect_gt(mean(alarm[551:800]), 0.9)
})

test_that("a steady prevalence is no change, whatever share was labelled", {
  withr::local_seed(1)
  fit <- tlnp(y ~ ., gaussian_rows(4000, 50, shift = 1))
  warned <- replicate(20, {
    stream <- cbind(gaussian_rows(6840, 360, shift = 1)[sample(7200), ], period = 1:12)
    any(tlnp_monitor(fit, stream, "period")$alarm)
  })
  expect_lte(sum(warned), 1)
})

test_that("weights are read, as a column or as numbers", {
  withr::local_seed(1)
  sampled <- function(n) {
    rows <- transform(gaussian_rows(n, n / 100), w = ifelse(X1 > 0, 5, 1))
    rows[stats::runif(nrow(rows)) < 1 / rows$w, ]
  }
  fit <- tlnp(y ~ ., sampled(8000), weights = "w", model = model_linear())
  stream <- transform(sampled(8000), period = sample(4, length(w), TRUE))
  watched <- tlnp_monitor(fit, stream, "period")
  expect_false(any(watched$alarm))
  first <- stream[stream$period == 1, ]
  expect_equal(watched$flagged[1], stats::weighted.mean(scores_of(fit, first) > 0, first$w))
  unweighted <- stream[names(stream) != "w"]
  expect_equal(tlnp_monitor(fit, unweighted, "period", weights = stream$w), watched)
  expect_message(watched <- tlnp_monitor(fit, unweighted, "period"), "count equally")
  expect_true(all(names_column(watched, "X1")))
})

test_that("subjects with more rows than the fit's count as no more subjects", {
  withr::local_seed(1)
  fit <- tlnp(y ~ ., clustered_rows(300, 10), cluster = "id")
  warned <- replicate(10, {
    stream <- clustered_rows(60, 100)
    by_subject <- cbind(stream, period = rep(1:10, each = 600))
    c(
      any(tlnp_monitor(fit, by_subject, "period")$alarm),
      any(tlnp_monitor(fit, cbind(stream, period = 1:10), "period")$alarm),
      any(tlnp_monitor(fit, by_subject[names(by_subject) != "id"], "period")$alarm)
    )
  })
  expect_lte(max(rowSums(warned)), 1)
})

test_that("a column whose many labels are all new is named", {
  withr::local_seed(1)
  coded <- function(rows, prefix) cbind(rows, code = paste0(prefix, sample(300, nrow(rows), TRUE)))
  fit <- tlnp(y ~ ., coded(gaussian_rows(4000, 50), "old"), cluster = FALSE)
  columns <- function(prefix) {
    suppressWarnings(tlnp_monitor(fit, coded(gaussian_rows(600, 0), prefix)))$columns[[1]]
  }
  expect_identical(list(columns("old"), columns("new")), list(character(), "code"))
})

test_that("periods that start with a year are sorted", {
  sorted <- list(
    c("2020/12/30", "2021/01/02", "2021/1/10"),
    c("2021-9", "2021-10", "2022-1"),
    c("2021-W9", "2021-W10", "2022-W1"),
    c("2021 Q2", "2021 Q4", "2022 Q1"),
    c("2021 Feb", "2021 April", "2022 Jan"),
    c("202109", "202110", "202201")
  )
  for (periods in sorted) {
    stream <- cbind(days[1:30, ], period = periods[c(2, 3, 1)])
    expect_identical(tlnp_monitor(series_fit, stream, "period")$period, periods)
  }
})

test_that("the plot marks no point inside its band", {
  stream <- transform(days, period = (seq_along(day) - 1) %/% 30, X4 = replace(X4, 400:1095, NA))
  watched <- tlnp_monitor(series_fit, stream, "period")
  inside <- with(watched, flagged >= flagged_lower & flagged <= flagged_upper)
  expect_true(any(watched$alarm & inside))
  expect_error(autoplot(watched[0, ]), class = "tlnp_error_plot")
  expect_length(unique(ggplot2::layer_data(autoplot(watched), 3)$colour[inside]), 1)
})

test_that("a fault in part of a period shows, and so does one in a sorted file", {
  withr::local_seed(1)
  fit <- tlnp(y ~ ., gaussian_rows(4000, 50), model = model_linear())
  stream <- gaussian_rows(4000, 0)
  sorted <- stream[order(stream$X1), ]
  expect_false(tlnp_monitor(fit, sorted)$alarm)
  expect_identical(tlnp_monitor(fit, transform(sorted, X1 = X1 / 2))$columns, list("X1"))
  for (value in c(NA, 9)) {
    stream$X2[3001:4000] <- value
    expect_identical(tlnp_monitor(fit, stream)$columns, list("X2"))
  }
})

test_that("a series that is short for its memory seldom warns", {
  warned <- vapply(
    1:20,
    function(seed) {
      withr::local_seed(seed)
      rows <- transform(serial_rows(9000, 0.985, 0.02), period = seq_along(y) %/% 500)
      fit <- tlnp(y ~ . - period, rows[1:3000, ], time = "day", model = model_linear(), alpha = 0.2)
      any(tlnp_monitor(fit, rows[-(1:3000), ], "period")$alarm)
    },
    NA
  )
  expect_lte(sum(warned), 1)
})

test_that("one subject's gaps are no fault, and a sorted column is not stuck", {
  withr::local_seed(1)
  fit <- tlnp(y ~ ., clustered_rows(200, 30), cluster = "id")
  stream <- transform(clustered_rows(200, 30), X1 = replace(X1, 1:30, NA))
  expect_false(any(tlnp_monitor(fit, cbind(stream, week = rep(1:20, each = 300)), "week")$alarm))
  aged <- function(rows) transform(rows, age = sample(20:80, nrow(rows), TRUE))
  fit <- tlnp(y ~ ., aged(gaussian_rows(3000, 50)), model = model_linear())
  stream <- aged(gaussian_rows(3000, 0))
  expect_false(tlnp_monitor(fit, stream[order(stream$age), ])$alarm)
})

test_that("a warning of very few gaps ends too", {
  withr::local_seed(1)
  fit <- tlnp(y ~ X1, gaussian_rows(200000, 50, columns = 2), model = model_linear())
  stream <- cbind(gaussian_rows(300000, 0, columns = 2), period = rep(1:3, each = 100000))
  stream$X1[sample(100000, 90)] <- NA
  expect_identical(tlnp_monitor(fit, stream, "period", prevalence = 0)$alarm, c(TRUE, FALSE, FALSE))
})
