test_that("a fit's memory holds for new rows, so a short stretch cannot recalibrate", {
  withr::local_seed(1)
  for (keys in list(list(time = "day"), list())) {
    fit <- suppressMessages(do.call(fit_line, c(list(serial_rows(8000, 0.97)), keys)))
    short <- serial_rows(336, 0.97)
    for (rows in list(short, short[sample(336), ], if (length(keys) == 0) short[1:5] else short)) {
      expect_error(
        suppressMessages(tlnp_recalibrate(fit, new_data = rows)),
        "need 15 units",
        class = "tlnp_error_too_few_normals"
      )
    }
    expect_false(
      glance(expect_silent(tlnp_recalibrate(fit, new_data = serial_rows(6000, 0.97))))$exact
    )
  }
})

test_that("recalibration asks for the columns that the fit's units came from", {
  withr::local_seed(1)
  fresh <- clustered_rows()[sample(1200), ]
  for (fit in list(
    fit_line(clustered_rows(), cluster = "id"),
    suppressMessages(fit_line(clustered_rows()))
  )) {
    expect_error(tlnp_recalibrate(fit, new_data = fresh[1:5]), 'lacks "id"', class = "tlnp_error")
    expect_equal(glance(expect_silent(tlnp_recalibrate(fit, new_data = fresh)))$n_units, 100)
    renamed <- stats::setNames(fresh, c(names(fresh)[1:5], "who"))
    expect_equal(glance(tlnp_recalibrate(fit, new_data = renamed, cluster = "who"))$n_units, 100)
    expect_true(glance(tlnp_recalibrate(fit, new_data = fresh[1:5], cluster = FALSE))$exact)
  }
  timed <- fit_line(serial_rows(), time = "day")
  expect_error(
    suppressMessages(tlnp_recalibrate(timed, new_data = serial_rows()[1:5])),
    'lacks "day"'
  )
})

test_that("a few test subjects count as subjects, though alone they could not be noticed", {
  withr::local_seed(1)
  fit <- suppressMessages(fit_line(clustered_rows()))
  test <- clustered_rows(12, 30, share = 0.3)[sample(360), ]
  expect_equal(tlnp_evaluate(fit, test), tlnp_evaluate(fit, test, cluster = "id"))
  width <- function(errors) errors$type2_upper - errors$type2_lower
  expect_gt(width(tlnp_evaluate(fit, test)), 1.5 * width(tlnp_evaluate(fit, test, cluster = FALSE)))
})

test_that("a detector of format 2 keeps its clusters for new rows", {
  saved <- readRDS(test_path("fixtures", "format-2-inputs.rds"))
  expect_error(
    suppressMessages(tlnp_recalibrate(saved$cases[[2]]$fit, new_data = saved$data)),
    'lacks "id"'
  )
})
