# Each weather station's own detector, trained on the years to 2015 with the other stations as its
# source, and then monitored and tracked. Also the time that explanations take.
source("bench/setup.R")

weather <- subset(read_data("weather_aus"), !is.na(RainTomorrow), -RISK_MM)
weather$Date <- as.Date(weather$Date)
weather$year <- as.integer(format(weather$Date, "%Y"))
early <- weather$year <= 2015

station_fit <- function(station) {
  set.seed(1)
  here <- weather$Location == station
  source <- weather[sample(which(early & !here), 6000), ]
  suppressMessages(tlnp(
    RainTomorrow ~ . - Location - year,
    weather[early & here, ],
    source[names(source) != "Date"],
    abnormal = "Yes",
    time = "Date",
    control = one_thread
  ))
}

stations <- sort(unique(as.character(weather$Location)))
results <- t(parallel::mcmapply(
  function(station) {
    fit <- station_fit(station)
    later <- weather[!early & weather$Location == station, ]
    rates <- function(predictions) {
      flagged <- predictions$.pred_class == "Yes"
      c(mean(flagged[later$RainTomorrow == "No"]), mean(!flagged[later$RainTomorrow == "Yes"]))
    }
    with_outcomes <- function(rows, predictions) {
      transform(rows, RainTomorrow = replace(RainTomorrow, predictions$.pred_class != "Yes", NA))
    }
    # Each alarm gets its outcome at once. A flag depends only on earlier rows, so this settles.
    alarms_only <- function() {
      flags <- predict(fit, later)
      repeat {
        again <- tlnp_track(fit, with_outcomes(later, flags))$predictions
        if (identical(again, flags)) {
          return(flags)
        }
        flags <- again
      }
    }
    # Rows are tracked as they come, and the alarms get their outcomes at the month's end.
    late <- function() {
      detector <- fit
      do.call(
        rbind,
        lapply(split(later, format(later$Date, "%Y-%m")), function(month) {
          tracked <- tlnp_track(detector, month, truth = rep(NA, nrow(month)))
          detector <<- tlnp_track(
            tracked$detector,
            with_outcomes(month, tracked$predictions)
          )$detector
          tracked$predictions
        })
      )
    }
    suppressWarnings(c(
      sum(later$RainTomorrow == "No"),
      rates(predict(fit, later)),
      rates(tlnp_track(fit, later)$predictions),
      rates(alarms_only()),
      rates(late())
    ))
  },
  stations,
  mc.cores = 2
))
colnames(results) <- c(
  "normal rows",
  "fixed, alarms",
  "fixed, misses",
  "tracked, alarms",
  "tracked, misses",
  "alarms only, alarms",
  "alarms only, misses",
  "late, alarms",
  "late, misses"
)
show_table(
  "Later years",
  rbind(
    results,
    mean = colMeans(results),
    least = apply(results, 2, min),
    most = apply(results, 2, max)
  )
)

albany <- tlnp_monitor(
  station_fit("Albany"),
  weather[!early & weather$Location == "Albany", ],
  "year"
)
show_table("Albany", as.data.frame(albany)[c("year", "n", "flagged", "alarm", "reason")])

# The days from a fault's start to the end of the first period that names its column.
mildura <- weather[!early & weather$Location == "Mildura" & weather$year %in% 2017:2020, ]
mildura_fit <- station_fit("Mildura")
delay <- function(form, value, start) {
  mildura$period <- format(mildura$Date, form)
  mildura$Humidity3pm[start:nrow(mildura)] <- value
  watched <- suppressWarnings(tlnp_monitor(mildura_fit, mildura, "period"))
  named <- vapply(watched$columns, `%in%`, NA, x = "Humidity3pm")
  first <- match(TRUE, named)
  c(days = cumsum(watched$n)[first] - start + 1, lasts = all(named[first:length(named)]))
}
delays <- lapply(c(dead = NA, stuck = 30), function(value) {
  sapply(c(day = "%F", week = "%G-W%V", month = "%Y-%m"), function(form) {
    found <- sapply(seq(1, 1200, by = 47), delay, form = form, value = value)
    c(median = median(found["days", ]), most = max(found["days", ]), lasts = mean(found["lasts", ]))
  })
})
show_table("Mildura's Humidity3pm, from 26 starts", do.call(cbind, delays))

times <- sapply(c(tasks, more_tasks), function(task) {
  draw <- draw_task(task, 1, n_source_normal = 4000)
  fit <- suppressMessages(fit_draw(draw))
  explain <- function(n) {
    rows <- tail(draw$test, n)
    seconds(function() suppressWarnings(tlnp_importance(fit, rows, rows = seq_len(n))))
  }
  c(
    columns = ncol(draw$test) - 1,
    "one row, ms" = 1000 * explain(1),
    "1,000 rows, s" = explain(1000)
  )
})
show_table("Explanations on one thread", t(times), 2)
