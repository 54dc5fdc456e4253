# Machines with their own memory, or stations that share their days. Columns are standard Gaussian.
panel_rows <- function(series, days, memory = 0, shared = 0) {
  own <- do.call(rbind, replicate(series, as.matrix(serial_rows(days, memory, 0)[1:4]), FALSE))
  day <- rep(seq_len(days), series)
  x <- sqrt(shared) * as.matrix(serial_rows(days, 0.5, 0)[1:4])[day, ] + sqrt(1 - shared) * own
  with_outcome_of(x, 0.05, id = paste0("m", rep(seq_len(series), each = days)), day = .Date(day))
}

worth <- function(fit) sum(open_fit(fit)$calibration$size)
quietly_fit <- function(...) suppressMessages(fit_line(...))

test_that("patients sorted by day are units, with their id in any form or without it", {
  skip_if_not_installed("survival")
  visits <- transform(survival::pbcseq, y = status == 2, status = NULL, futime = NULL)
  visits <- visits[order(visits$day), ]
  new <- visits$id %% 3 == 0
  ids <- list(paste0("p", visits$id), factor(visits$id), visits$id, visits$id + 20000, NULL)
  for (id in ids) {
    data <- visits
    data$id <- id
    messages <- capture_messages(fit <- seeded(tlnp(y ~ ., data[!new, ], abnormal = TRUE)))
    expect_match(messages, 'the same "(id|age)" are alike', all = FALSE)
    expect_false("id" %in% predictors_of(fit))
    stated <- summary(fit)$miss_rate
    expect_equal(findInterval(mean(scores_of(fit, data[new & data$y, ]) <= 0), stated[-1]), 1)
  }
})

test_that("scattered subjects are noticed in every interface, by an id or by a measurement", {
  withr::local_seed(1)
  for_each_interface(function(fit) {
    data <- clustered_rows()[sample(1200), ]
    expect_message(detector <- fit(data), '"id" are alike, so 1200 rows count as 100 units')
    expect_named(summary(detector)$ignored, "id")
    expect_equal(nrow(predict(detector, data[1:4])), 1200)
    expect_length(grepRaw("subject[0-9]", serialize(detector, NULL)), 0)
  })
  type1 <- replicate(60, {
    data <- clustered_rows()[sample(1200), ]
    data$X4 <- stats::rnorm(100)[factor(data$id)]
    gaussian_type1(quietly_fit(data[1:5]))
  })
  expect_guarantee(type1)
})

test_that("interleaved series are worth as much with `time` alone as with `cluster` too", {
  withr::local_seed(1)
  staggered <- function(data) transform(data, day = .POSIXct(as.double(day) * 60 + (id == "m1")))
  for (draw in list(function() panel_rows(3, 1500, 0.97), function() {
    staggered(panel_rows(2, 2000, 0.97))
  })) {
    results <- replicate(40, {
      data <- draw()
      data <- data[order(data$day), ]
      alone <- fit_line(data[-6], time = "day")
      c(gaussian_type1(alone), worth(alone) / worth(fit_line(data, cluster = "id", time = "day")))
    })
    expect_guarantee(results[1, ])
    expect_equal(stats::median(results[2, ]), 1, tolerance = 0.15)
  }
})

test_that("stations that share their days meet no cliff at any number", {
  withr::local_seed(1)
  results <- vapply(
    c(10, 19, 20, 30),
    function(stations) {
      fits <- replicate(
        30,
        fit_line(panel_rows(stations, 150, 0, 0.5), cluster = "id", time = "day"),
        FALSE
      )
      expect_guarantee(vapply(fits, gaussian_type1, 0))
      stats::median(vapply(fits, worth, 0))
    },
    0
  )
  expect_equal(results[3], results[2], tolerance = 0.25)
  stacked <- panel_rows(8, 300, 0, 0.5)
  expect_equal(glance(quietly_fit(stacked[1:6], formula = y ~ . - id))$n_units, 50, tolerance = 0.5)
})

test_that("a subject whose days are shared is counted both ways", {
  withr::local_seed(1)
  data <- panel_rows(40, 100, 0, 0.5)
  data[1:4] <- data[1:4] + matrix(stats::rnorm(160), 40)[factor(data$id), ]
  both <- fit_line(data, cluster = "id", time = "day")
  expect_match(printed(both), 'for new values of "id" at new times')
  expect_lt(worth(both), 0.8 * worth(quietly_fit(data[-6], time = "day")))
  few <- fit_line(data[1:500, ], cluster = "id", time = "day", alpha = 0.2)
  expect_match(printed(few), 'the same few values of "id"')
})

test_that("groups may be the clusters, or stand one after another", {
  withr::local_seed(1)
  machines <- panel_rows(25, 1000, 0.5)
  after_another <- transform(machines, day = .Date(seq_along(day)))
  for (data in list(machines, after_another)) {
    fit <- expect_silent(fit_line(data, cluster = "id", by = "id", time = "day"))
    expect_match(printed(fit), "approximate.*each of 25 groups")
  }
  kinds <- transform(panel_rows(25, 400)[1:6], X1 = X1 + rep(stats::rnorm(25), each = 400))
  expect_match(printed(expect_silent(fit_line(kinds, by = "id"))), "exact.*each of 25 groups")
})

test_that("few subjects, or two years with seasons, fit on every seed", {
  for (seed in 1:20) {
    withr::local_seed(seed)
    expect_s3_class(fit_line(clustered_rows(100, 7, 0.9), cluster = "id"), "tlnp")
    seasons <- 2 * sinpi(1:17520 / 4380)
    hours <- transform(
      serial_rows(17520, 0.97),
      X1 = X1 + seasons,
      X2 = X2 + seasons,
      X3 = X3 + seasons
    )
    expect_s3_class(fit_line(hours, time = "day"), "tlnp")
  }
})

test_that("a large table shows both a short memory and whole days", {
  withr::local_seed(1)
  expect_false(glance(quietly_fit(serial_rows(60000, 0.5)[1:5]))$exact)
  expect_equal(glance(quietly_fit(panel_rows(1000, 60, 0, 0.3)[-6]))$n_units, 50, tolerance = 0.2)
})

test_that("columns that are mostly gaps do not hide the subjects", {
  withr::local_seed(1)
  data <- clustered_rows(100, 30, 0.5)[sample(3000), ]
  labs <- matrix(ifelse(stats::runif(90000) < 0.04, stats::rnorm(90000), NA), 3000)
  expect_message(fit_line(data.frame(data, lab = labs)), 'the same "id"')
})

test_that("a row number of a table that was sorted by a predictor shows no time", {
  withr::local_seed(1)
  data <- transform(gaussian_rows(3000, 50), X2 = X1 + X2 / 2)
  data$number <- rank(data$X1)
  expect_true(glance(expect_silent(fit_line(data)))$exact)
})

test_that("labels that recur stay predictors, and the guarantee says that it is for those", {
  withr::local_seed(1)
  data <- clustered_rows(26, 100, 0.5)[sample(2600), ]
  named <- transform(data, id = LETTERS[factor(id)], price = stats::runif(26)[factor(id)])
  fits <- list(
    expect_silent(fit_line(named)),
    expect_silent(fit_line(data, formula = y ~ . + id)),
    expect_silent(fit_line(clustered_rows(8, 300)))
  )
  for (fit in fits) {
    expect_true("id" %in% predictors_of(fit))
    expect_match(printed(fit), "exact")
  }
  expect_match(printed(fits[[1]]), 'the same few values of "id"')
  expect_match(printed(fits[[2]]), 'the same few values of "id"')
  expect_match(printed(fits[[3]]), 'the same few values of "id"')
  expect_message(fit_line(clustered_rows(16, 100, 0.2), alpha = 0.2), "count as 16 units")
})

test_that("subjects show by one column, in a large table, and under all their identifiers", {
  withr::local_seed(1)
  data <- clustered_rows(60, 30, 0.9)[sample(1800), ]
  expect_message(fit_line(data.frame(data[-(2:4)], matrix(stats::rnorm(36000), 1800))), '"id"')
  data$account <- round(exp(stats::rnorm(60, 15)))[factor(data$id)]
  expect_named(summary(fit_line(data, cluster = "id", alpha = 0.2))$ignored, "account")
  expect_named(summary(quietly_fit(clustered_rows(12000, 10)))$ignored, "id")
})

test_that("a few dates are periods, and a few visits recur", {
  withr::local_seed(1)
  type1 <- replicate(40, {
    fit <- attempt(fit_line(
      panel_rows(200, 12, 0, 0.15),
      cluster = "id",
      time = "day",
      alpha = 0.1
    ))
    if (is_refusal(fit)) NA else gaussian_type1(fit)
  })
  expect_lt(mean(is.na(type1)), 0.5)
  expect_guarantee(stats::na.omit(type1), 0.1)
  visits <- transform(panel_rows(200, 6), day = as.double(day), X1 = X1 + as.double(day))
  expect_match(printed(fit_line(visits, cluster = "id", time = "day")), 'same few values of "day"')
})

test_that("named calibration rows take whole subjects, or a period of the same ones", {
  withr::local_seed(1)
  data <- panel_rows(30, 100)
  data[1:4] <- data[1:4] + matrix(stats::rnorm(120), 30)[factor(data$id), ]
  fit <- function(rows, ...) {
    control <- tlnp_control(calibration_rows = rows)
    suppressMessages(tlnp(y ~ ., data, ..., model = model_linear(), control = control))
  }
  expect_error(fit(sample(3000, 1500)), "nearly every subject", class = "tlnp_error")
  later <- data$day > .Date(50)
  for (detector in list(fit(later), fit(later, cluster = "id", time = "day"))) {
    expect_match(printed(detector), 'same few values of "id"')
    expect_equal(glance(detector)$n_calibration, sum(later & data$y == 0))
  }
})

test_that("a table that is roughly sorted by a predictor has no memory", {
  skip_if_not_installed("survival")
  people <- survival::flchain
  people <- cbind(people[1:8], y = people$death == 1 & people$futime < 700)
  expect_true(glance(seeded(tlnp(y ~ ., people, model = model_linear())))$exact)
})

test_that("a usual value of a measurement is no subject, and named clusters come in no time", {
  withr::local_seed(1)
  data <- gaussian_rows(4000, 50)
  data$size <- ceiling(stats::runif(4050)^-3)
  data$X1 <- data$X1 + 3 * sin(data$size) * (data$size < 12)
  data$X2 <- data$X2 + 3 * cos(2 * data$size) * (data$size < 12)
  expect_true(glance(expect_silent(fit_line(data)))$exact)
  batches <- transform(clustered_rows(40, 100), id = sprintf("s%04d", 1:4000))
  expect_true(glance(expect_silent(fit_line(batches, cluster = "id")))$exact)
})

test_that("an identifier that only the abnormal rows show is everyone's", {
  withr::local_seed(1)
  data <- clustered_rows(100, 12, 0, share = 0.2)
  data[1:4] <- data[1:4] + data$y * matrix(stats::rnorm(400, 0, 2), 100)[factor(data$id), ]
  expect_message(fit_line(data[sample(1200), ]), "1200 rows count as 100 units")
})

test_that("odd columns beside the predictors and odd ids do no harm", {
  skip_if_not_installed("survival")
  skip_if_not_installed("haven")
  withr::local_seed(1)
  data <- transform(clustered_rows(), id = as.double(factor(id)) + 99950)
  data$survival <- survival::Surv(rep(1, 1200), data$y)
  fit <- fit_line(data, cluster = "id", formula = y ~ X1 + X2)
  expect_error(tlnp_evaluate(fit, data[0, ]), "no rows", class = "tlnp_error")
  listed <- replace(data, "id", list(as.list(data$id)))
  expect_error(tlnp_evaluate(fit, listed), 'column "id"', class = "tlnp_error")
  source <- transform(clustered_rows(share = 1), id = haven::labelled(data$id, c(none = 0)))
  expect_setequal(suppressMessages(decided_rows(data[1:6], source, cluster = "id"))$unit, 1:100)
  skip_if_not_installed("rsample")
  expect_s3_class(transfer_vfold_cv(data, cluster = "id"), "rset")
})

test_that("a series of few memories is refused or safe, with the default models too", {
  withr::local_seed(1)
  fresh <- gaussian_rows(5000, 0, columns = 4)
  over <- replicate(30, {
    fit <- attempt(tlnp(y ~ ., serial_rows(1000, 0.99), time = "day"))
    !is_refusal(fit) && mean(scores_of(fit, fresh) > 0) > 0.05
  })
  expect_gt(stats::binom.test(sum(over), 30, 0.05, "greater")$p.value, 0.05)
})
