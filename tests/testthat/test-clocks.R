clock_forms <- list(
  date = function(day) .Date(day),
  days = function(day) day,
  spreadsheet = function(day) day + 25569,
  seconds = function(day) day * 86400,
  milliseconds = function(day) day * 864e5,
  yyyymmdd = function(day) as.integer(format(.Date(day), "%Y%m%d")),
  yyyymm = function(day) as.integer(format(.Date(day), "%Y%m")),
  yymmdd = function(day) as.integer(format(.Date(day), "%y%m%d")),
  yyyyww = function(day) as.integer(format(.Date(day), "%G%V")),
  julian = function(day) day + 2440588,
  labels = function(day) factor(format(.Date(day), "%Y-%m")),
  yearmon = function(day) vctrs::new_vctr(1970 + day %/% 30 / 12, class = "yearmon")
)

# The abnormal rows come in a late burst, and the later rows are all normal.
burst_rows <- function(form) {
  days <- 18000 + c(sort(sample.int(1000, 2000, TRUE)), sample(950:1000, 40, TRUE))
  rows <- list(target = gaussian_rows(2000, 40), later = gaussian_rows(3000, 0))
  rows$target$when <- form(days)
  rows$later$when <- form(19000 + sample.int(1000, 3000, TRUE))
  rows
}

test_that("a clock of any class is no trend, in any order of the rows", {
  withr::local_seed(1)
  for (form in clock_forms) {
    rows <- burst_rows(form)
    for (arrangement in list(1:2040, 2040:1, sample(2040))) {
      fit <- suppressMessages(tlnp(y ~ ., rows$target[arrangement, ], model = quick_models))
      expect_named(summary(fit)$ignored, "when")
      expect_lt(mean(scores_of(fit, rows$later) > 0), 0.07)
    }
  }
  for_each_interface(function(fit) {
    expect_message(fit(burst_rows(clock_forms$seconds)$target), '"when", which seems to count time')
  })
})

test_that("a count that rises with the rows or with time is a clock", {
  withr::local_seed(1)
  data <- transform(gaussian_rows(2000, 40)[sample(2040), ], day = .Date(1:2040))
  data <- transform(data, odometer = cumsum(stats::rexp(2040)), wear = exp(1:2040 / 200))
  expect_named(find_clocks(list2DF(list(since = data$day - data$day[1])), "since"), "since")
  expect_setequal(names(find_clocks(data[-8], names(data)[-8])), "odometer")
  expect_setequal(names(find_clocks(data[sample(2040), ], names(data))), names(data)[8:10])
})

test_that("days are a clock where the records trail off", {
  data <- seeded(data.frame(day = 15000 + sample.int(1000, 2000, TRUE) + stats::rgeom(2000, 0.005)))
  expect_named(find_clocks(data, "day"), "day")
})

test_that("measurements and cycles are no clocks, even in a table that is sorted by them", {
  withr::local_seed(1)
  data <- data.frame(
    sorted = sort(stats::rnorm(3000)),
    uniform = stats::runif(3000),
    hour = 0:23,
    day_of_year = rep_len(1:365, 3000),
    built = sample(1950:2020, 3000, TRUE),
    price = round(stats::rnorm(3000, 15000, 2000)),
    offset = 1.7e9 + stats::rnorm(3000),
    bytes = stats::rnorm(3000, 1.5e9, 1e8),
    sorted_hour = rep(0:23, each = 125),
    stage = rep(1:4, each = 750)
  )
  expect_length(find_clocks(data, names(data)), 0)
})

test_that("a clock that a formula names is a trend, but no reason for a flag or a warning", {
  withr::local_seed(1)
  data <- cbind(gaussian_rows(2000, 40), when = 1.6e9 + sample.int(1e6, 2040))
  later <- cbind(gaussian_rows(2000, 0), when = 1.7e9 + sample.int(1e6, 2000))
  for (formula in list(y ~ . + when, y ~ X1 + I(when / 3600))) {
    fit <- expect_silent(tlnp(formula, data))
    expect_equal(
      step_of(fit, "unusual")$arrays$above == 0,
      grepl("when", predictors_of(fit))
    )
    expect_false("when" %in% unlist(tlnp_monitor(fit, later)$columns))
  }
})

test_that("calibration rows have no say in what is a clock", {
  withr::local_seed(1)
  data <- transform(gaussian_rows(2000, 40)[sample(2040), ], count = cumsum(stats::rexp(2040)))
  named <- sample(which(data$y == 0), 1000)
  changed <- data
  changed$count[named] <- stats::rnorm(1000)
  control <- tlnp_control(calibration_rows = named)
  learned <- function(data) {
    seeded(suppressMessages(tlnp(y ~ ., data, model = quick_models, control = control)))$program
  }
  expect_identical(learned(changed), learned(data))
})

test_that("ISO 8601 text is read as the times that it spells", {
  withr::local_seed(1)
  data <- gaussian_rows(1500, 40)
  data$at <- .POSIXct(1.7e9 + sample(1e7, nrow(data)) + 3e6 * data$y, "UTC")
  written <- function(format, hours) transform(data, at = format(at + 3600 * hours, format))
  texts <- list(
    written("%FT%TZ", 0),
    written("%F %T", 0),
    written("%FT%T+01:00", 1),
    written("%FT%T.000-0330", -3.5),
    written("%F %T+09", 9)
  )
  fit <- function(formula, data, ...) {
    seeded(suppressMessages(tlnp(formula, data, model = model_linear(), ...)))
  }
  dot <- fit(y ~ ., data)
  named <- fit(y ~ X1 + at, data, time = "at")
  for (text in texts) {
    expect_identical(scores_of(fit(y ~ ., text), data), scores_of(dot, data))
    expect_identical(scores_of(fit(y ~ X1 + at, text, time = "at"), data), scores_of(named, data))
    expect_identical(scores_of(named, text), scores_of(named, data))
  }
  by_day <- fit(y ~ X1 + at, transform(data, at = as.Date(at)))
  late <- function(at) scores_of(by_day, data.frame(X1 = 0, at = at))
  expect_identical(late("2024-01-02T00:30:00+09:00"), late(as.Date("2024-01-02")))
})
