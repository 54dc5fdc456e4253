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
    suppressWarnings(c(
      sum(later$RainTomorrow == "No"),
      rates(predict(fit, later)),
      rates(tlnp_track(fit, later)$predictions)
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
  "tracked, misses"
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
