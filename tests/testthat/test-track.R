rows <- few_rows(1500, 30, n_test = 3000)
fit <- fit_rows(rows, model = model_linear())
stream <- rows$test[seeded(sample(3300)), ]

false_alarms <- function(predictions, data) {
  mean(predictions$.pred_class[data$y == "normal"] == "abnormal")
}

test_that("false alarms go to alpha under any drift", {
  along <- seq_len(nrow(stream))
  drifts <- list(2, -2, along / 800, 2 * sign(sin(along / 200)), 3 * stream$x2)
  for (drift in drifts) {
    drifted <- transform(stream, x1 = x1 + drift)
    expect_lt(abs(false_alarms(tlnp_track(fit, drifted)$predictions, drifted) - 0.05), 0.005)
  }
})

test_that("the threshold's net move is the excess of false alarms times the step", {
  drifted <- transform(stream, x1 = x1 + 1)
  tracked <- tlnp_track(fit, drifted, step = 0.05)
  move <- scores_of(fit, stream[1, ]) - scores_of(tracked$detector, stream[1, ])
  step <- 0.05 * stats::sd(open_fit(fit)$calibration$normal$score)
  expect_equal(move / (step * 3000), false_alarms(tracked$predictions, drifted) - 0.05)
})

test_that("a saved tracker goes on as one long call does", {
  whole <- tlnp_track(fit, stream, type = "score", step = 0.1)
  path <- withr::local_tempfile()
  started <- tlnp_track(fit, stream[0, ], step = 0.1)$detector
  first <- tlnp_track(started, stream[1:1000, ], type = "score")
  saveRDS(first$detector, path, ascii = TRUE)
  rest <- tlnp_track(readRDS(path), stream[-(1:1000), ], type = "score")
  expect_identical(rbind(first$predictions, rest$predictions), whole$predictions)
  expect_identical(open_fit(rest$detector)$calibration, open_fit(whole$detector)$calibration)
})

test_that("only earlier rows move a flag, and none until a false alarm is known", {
  unknown <- tlnp_track(fit, transform(stream, y = replace(y, y == "normal", NA)))
  expect_identical(unknown$predictions, predict(fit, stream))
  expect_identical(scores_of(unknown$detector, stream), scores_of(fit, stream))
  relabelled <- transform(stream, y = replace(y, 500:3300, "abnormal"))
  scores <- function(data) tlnp_track(fit, data, type = "score")$predictions[1:500, ]
  expect_identical(scores(relabelled), scores(stream))
  expect_equal(nrow(tlnp_track(fit, stream[0, ])$predictions), 0)
  expect_error(tlnp_track(fit, stream[-5]), "outcome", class = "tlnp_error")
})

test_that("rows are taken in the order of the fit's time, and groups move apart", {
  keyed <- function(frame) transform(frame, day = seq_len(nrow(frame)), side = c("east", "west"))
  grouped <- seeded(tlnp(
    y ~ .,
    keyed(rows$target),
    time = "day",
    by = "side",
    model = model_linear()
  ))
  drifted <- transform(keyed(stream), x1 = x1 + 2 * (side == "east"))
  forward <- tlnp_track(grouped, drifted)$predictions
  expect_identical(tlnp_track(grouped, drifted[3300:1, ])$predictions, forward[3300:1, ])
  for (side in split(seq_len(3300), drifted$side)) {
    expect_lt(abs(false_alarms(forward[side, ], drifted[side, ]) - 0.05), 0.006)
  }
})

test_that("a tracked detector states no guarantee and no old miss rate", {
  tracked <- tlnp_track(fit, stream)$detector
  expect_match(printed(summary(tracked)), "Tracked.*of 3,000.*of 300 confirmed")
  expect_no_match(printed(tracked), "Guarantee")
  expect_equal(
    as.list(glance(tracked)[c("exact", "miss_rate")]),
    list(exact = FALSE, miss_rate = NA_real_)
  )
  expect_match(printed(tlnp_recalibrate(tracked, alpha = 0.1)), "Guarantee")
})

timed <- function(frame, from = 0) transform(frame, day = from + seq_len(nrow(frame)))
timed_fit <- seeded(tlnp(y ~ ., timed(few_rows(1500, 200)$target), time = "day"))
# A quarter of the rows are cases.
busy <- timed(transform(rows$test[seeded(sample(4000)), ], x1 = x1 + 1), 5000)
alarms_only <- function(data, predictions) {
  transform(data, y = replace(y, predictions$.pred_class != "abnormal", NA))
}
errors <- function(predictions) {
  as.vector(tapply(predictions$.pred_class != busy$y, busy$y, mean)[c("normal", "abnormal")])
}
by_batch <- function(step) {
  detector <- timed_fit
  vctrs::vec_rbind(
    !!!lapply(unname(split(busy, (seq_len(4000) - 1) %/% 25)), function(batch) {
      result <- step(detector, batch)
      detector <<- result$detector
      result$predictions
    })
  )
}

test_that("outcomes for the alarms alone, at once or late, do as well as all outcomes", {
  all <- errors(tlnp_track(timed_fit, busy)$predictions)
  afterwards <- by_batch(function(detector, batch) {
    flags <- predict(detector, batch)
    list(predictions = flags, detector = tlnp_track(detector, alarms_only(batch, flags))$detector)
  })
  given_again <- by_batch(function(detector, batch) {
    now <- tlnp_track(detector, transform(batch, y = y[NA_integer_]))
    now$detector <- tlnp_track(now$detector, alarms_only(batch, now$predictions))$detector
    now
  })
  for (predictions in list(afterwards, given_again)) {
    expect_lt(abs(errors(predictions)[1] - 0.05), 0.01)
    expect_lt(abs(errors(predictions)[2] - all[2]), 0.03)
  }
})

test_that("no row counts twice, and the summary says what is not known", {
  first <- tlnp_track(timed_fit, busy[1:500, ])$detector
  for (again in list(1:500, 500:600)) {
    expect_error(tlnp_track(first, busy[again, ]), "before", class = "tlnp_error_overlap")
  }
  as_text <- function(rows, form) transform(rows, day = form(.Date(day)))
  dated <- tlnp_track(timed_fit, as_text(busy[1:50, ], identity))$detector
  expect_error(tlnp_track(dated, as_text(busy[1:50, ], format)), class = "tlnp_error_overlap")
  others <- transform(busy[501:1000, ], day = day - 500)
  expect_match(
    printed(tlnp_track(first, others)$detector),
    paste("of", sum(busy$y[1:1000] == "normal"))
  )

  open <- tlnp_track(first, transform(busy[501:1000, ], y = y[NA_integer_]))$detector
  expect_match(printed(summary(open)), "500 rows of no outcome.*not known")
  closed <- tlnp_track(open, busy[501:1000, ])$detector
  expect_identical(scores_of(closed, busy), scores_of(open, busy))
  expect_match(printed(summary(closed)), paste("of", sum(busy$y[1:1000] != "normal"), "confirmed"))
})

test_that("a table of alarms alone gets a warning", {
  alarms <- stream[scores_of(fit, stream) > 0, ]
  expect_warning(tlnp_track(fit, alarms), class = "tlnp_warning_alarms_alone")
})

test_that("rows that came before any outcome move the threshold when theirs come", {
  waiting <- tlnp_track(timed_fit, transform(busy, y = y[NA_integer_]))$detector
  expect_identical(scores_of(waiting, busy), scores_of(timed_fit, busy))
  expect_identical(tlnp_track(waiting, busy)$predictions, tlnp_track(timed_fit, busy)$predictions)
})

test_that("after a drift, p-values follow the threshold and the old rows set no new level", {
  drifted <- transform(stream, x1 = x1 + 2)
  tracked <- tlnp_track(fit, drifted)$detector
  p <- predict(tracked, drifted[drifted$y == "normal", ], "p_value")[[1]]
  expect_lt(abs(mean(p <= 0.2) - 0.2), 0.07)
  expect_error(tlnp_recalibrate(tracked, alpha = 0.04), "out of date", class = "tlnp_error")
})

test_that("equal rows of one day are further rows, and the time cannot be dropped", {
  coarse <- function(frame, day) data.frame(high = frame$x1 > 0.5, y = frame$y, day = day)
  detector <- seeded(tlnp(y ~ ., coarse(rows$target, 1:1530), time = "day", model = model_linear()))
  today <- transform(coarse(stream[1:40, ], 2000), y = replace(y, 1:20 * 2, NA))
  whole <- tlnp_track(detector, today[c(1, 3), ])$detector
  for (row in c(1, 3)) {
    detector <- tlnp_track(detector, today[row, ])$detector
  }
  expect_identical(
    open_fit(detector)$calibration$tracked$counts,
    open_fit(whole)$calibration$tracked$counts
  )
  for (row in 1:20 * 2) {
    detector <- tlnp_track(detector, today[row, ])$detector
  }
  expect_equal(sum(unlist(open_fit(detector)$calibration$tracked$counts)), 22)
  expect_error(tlnp_track(detector, today[1:2]), "day", class = "tlnp_error_columns")
})
