# Tasks whose rows are not independent. draw_units() gives whole units (subjects, weeks, months) as
# `target`, in the file's order, and all others as `test`. The column `key` is for the argument
# `role` of tlnp(). Units are drawn at random, so there is no drift between the two.

keyed <- function(data, drop, abnormal, key, unit = key) {
  x <- data[setdiff(names(data), drop)]
  x$y <- factor(abnormal, c(FALSE, TRUE), c("normal", "abnormal"))
  x$key <- key
  list(rows = x[!is.na(abnormal), ], unit = as.integer(factor(unit[!is.na(abnormal)])))
}

dependent_task <- function(role, share, load) c(task(load), role = role, share = share)

dependent <- list(
  icu = dependent_task("cluster", 0.3, function() {
    d <- subset(read_data("icu_hours"), ICUType == 3)
    keyed(d, c("RecordID", "ICUType", "hour", "MAP_min_next3"), d$MAP_min_next3 < 60, d$RecordID)
  }),
  liver = dependent_task("cluster", 0.6, function() {
    d <- survival::pbcseq
    keyed(d, c("id", "futime", "status"), d$status == 2, d$id)
  }),
  smog = dependent_task("time", 0.5, function() {
    d <- subset(read_data("beijing"), station == "Dingling")
    time <- as.POSIXct(d$time, tz = "UTC")
    week <- as.integer(as.Date(time)) %/% 7
    keyed(
      d,
      c("station", "time", "month", "hour", "PM2.5_next24"),
      d$PM2.5_next24 > 150,
      time,
      week
    )
  }),
  rain = dependent_task("time", 0.4, function() {
    d <- subset(read_data("weather_aus"), Location == "Mildura")
    drop <- c("RainTomorrow", "RISK_MM", "Date", "Location")
    keyed(d, drop, d$RainTomorrow == "Yes", as.Date(d$Date), substr(d$Date, 1, 7))
  })
)

draw_units <- function(task, seed) {
  p <- task$pools()
  set.seed(seed)
  drawn <- p$unit %in% sample.int(max(p$unit), task$share * max(p$unit))
  list(target = p$rows[drawn, ], test = p$rows[!drawn, ], role = task$role, alpha = task$alpha)
}
