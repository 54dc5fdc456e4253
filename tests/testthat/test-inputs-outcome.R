rows <- few_rows()

test_that("every coding of the outcome gives the same detector", {
  codings <- list(
    c(FALSE, TRUE),
    0:1,
    c(-1, 1),
    c("well", "ill"),
    factor(c("no", "yes")),
    factor(c("no", "yes"), c("yes", "unused", "no"))
  )
  for_each_interface(function(fit) {
    expected <- fit(rows$target, rows$source)
    flagged <- predict(expected, rows$test)$.pred_class == "abnormal"
    for (values in codings) {
      coded <- each_frame(rows, function(frame) transform(frame, y = values[as.integer(y)]))
      detector <- fit(coded$target, coded$source)
      expect_identical(scores_of(detector, rows$test), scores_of(expected, rows$test))
      expect_equal(
        as.character(predict(detector, rows$test)$.pred_class),
        as.character(values)[flagged + 1]
      )
      expect_match(printed(detector), paste0('y = "', values[2], '"'))
    }
  })
})

test_that("a third value is an error that counts each", {
  target <- transform(rows$target, y = ifelse(y == "normal", "No", "Yes"))
  for_each_interface(function(fit) {
    expect_error(fit(within(target, y[430] <- "yes ")), '"Yes": 29 in the target.*"yes ": 1 in')
    expect_error(
      fit(target, transform(rows$source, y = "YES")),
      '"YES": 0 in the target, 200 in sources'
    )
  })
  expect_error(tlnp_evaluate(fit_rows(rows), target), '"No" and "Yes"')
})

test_that("abnormal must be given when no value is rare, and must be a value", {
  even <- few_rows(n_target = 300)
  expect_error(fit_rows(even), "give `abnormal`")
  expect_match(printed(fit_rows(even, abnormal = "abnormal")), 'y = "abnormal"')
  expect_error(fit_rows(even, abnormal = "odd"), "among its values")
})

test_that("rows without an outcome or a domain are left out and counted", {
  all <- rbind(cbind(rows$target, site = "t"), cbind(rows$source, site = "s"))
  holes <- rbind(all, transform(all[1:3, ], y = NA), transform(all[1:2, ], site = NA))
  for_each_interface(function(fit) {
    messages <- capture_messages(detector <- fit(holes, domain = "site", target = "t"))
    expect_match(
      paste(messages, collapse = " "),
      "2 rows with a missing domain.*3 rows with a missing outcome"
    )
    expect_identical(detector$program, fit(all, domain = "site", target = "t")$program)
  })
})

test_that("a target with few or no abnormal rows works, by every method that can", {
  for (n_target in 0:4) {
    few <- few_rows(n_target = n_target)
    few$target$y <- as.integer(few$target$y) - 1
    for (method in method_names()[n_target > 0 | !startsWith(method_names(), "target_")]) {
      fit <- seeded(tlnp(
        y ~ .,
        few$target,
        few$source[1:4],
        method = method,
        model = model_linear()
      ))
      expect_equal(levels(predict(fit, few$test)$.pred_class), c("0", "1"))
      expect_match(printed(summary(fit)), "could not be estimated")
    }
  }
  for_each_interface(function(fit) {
    expect_match(printed(fit(rows$target[1:401, ])), "1 abnormal target rows, with no source")
    expect_error(fit(rows$target[1:400, ]), "no abnormal row")
    expect_message(
      fit(rows$target, list(calm = rows$test[1:200, ])),
      '"calm", with no abnormal row'
    )
  })
})

test_that("the outcome among the predictors is an error, whatever its name", {
  data <- transform(rows$target, fraud = as.integer(y == "abnormal"), y = NULL)
  outcome <- data$fraud == 1
  expect_error(tlnp(data, data[["fraud"]]), 'holds the outcome, as "fraud"')
  expect_error(tlnp(data, outcome), 'holds the outcome, as "fraud"')
})

test_that("abnormal rows never recalibrate under another name", {
  data <- each_frame(rows, function(frame) {
    transform(frame, fraud = as.integer(y == "abnormal"), y = NULL)
  })
  count <- function(...) glance(tlnp_recalibrate(...))$n_calibration
  expect_equal(count(tlnp(data$target[1:4], data$target[["fraud"]]), new_data = data$test), 200)
  outcome <- data$target$fraud
  fit <- tlnp(data$target[1:4], outcome)
  expect_error(count(fit, new_data = data$test), "Is that the outcome")
  expect_equal(count(fit, new_data = data$test, truth = "fraud"), 200)
})

test_that("the summary names a column that gives the outcome away", {
  abnormal <- rows$target$y == "abnormal"
  data <- seeded(transform(
    rows$target,
    mm = stats::runif(430) + abnormal,
    paid = stats::runif(430) - abnormal,
    cause = ifelse(abnormal, sample(c("a", "b"), 430, TRUE), NA),
    left = ifelse(abnormal, NA, stats::runif(430))
  ))
  expect_message(fit <- tlnp(y ~ ., data, model = model_linear()), class = "tlnp_message_giveaways")
  described <- summary(fit)
  expect_equal(described$giveaways, c("mm", "paid", "cause", "left"))
  expect_match(printed(described), 'Check "mm"')
  expect_length(summary(fit_rows(rows))$giveaways, 0)
})
