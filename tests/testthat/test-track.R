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
  expect_identical(rest$detector$calibration, whole$detector$calibration)
})

test_that("only earlier rows that are confirmed normal move a flag", {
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
