# Worlds of real rows for the audit. A table is some `unit`s drawn at random, and the fresh rows are
# other units, so there is no drift between them.

real_rows <- function(data, drop, abnormal, subject, day, unit) {
  rows <- data.frame(
    data[setdiff(names(data), drop)],
    y = abnormal,
    subject = as.integer(factor(subject)),
    day = as.numeric(day - min(day)),
    unit = as.integer(factor(unit))
  )
  rows[!is.na(abnormal), ]
}

unrelated_rows <- function(data, drop, abnormal) {
  row <- seq_len(nrow(data))
  real_rows(data, drop, abnormal, row, sample.int(1500, nrow(data), TRUE), row)
}

# Patients come on random days, and a row of theirs is a day.
patient_rows <- function(data, drop, abnormal, patient, step) {
  patient <- as.integer(factor(patient))
  real_rows(
    data,
    drop,
    abnormal,
    patient,
    sample.int(1200, max(patient), TRUE)[patient] + step,
    patient
  )
}

weather <- read_data("weather_aus")
station_rows <- function(stations, days) {
  d <- weather[weather$Location %in% stations, ]
  day <- as.Date(d$Date)
  drop <- c("RainTomorrow", "RISK_MM", "Date", "Location")
  real_rows(d, drop, d$RainTomorrow == "Yes", d$Location, day, as.integer(day) %/% days)
}

set.seed(0)
real_tables <- local({
  gusto <- read_data("gusto")
  cards <- read_data("credit_default")
  icu <- read_data("icu_hours")
  sepsis <- read_data("sepsis")
  air <- read_data("beijing")
  air_rows <- function(d) {
    step <- as.numeric(as.POSIXct(d$time, tz = "UTC")) %/% (4 * 3600)
    drop <- c("station", "time", "month", "hour", "PM2.5_next24")
    real_rows(d, drop, d$PM2.5_next24 > 150, d$station, step, step %/% 42)
  }
  list(
    independent = list(
      gusto = unrelated_rows(gusto, c("day30", "regl", "grpl", "grps"), gusto$day30 == 1),
      cards = unrelated_rows(cards, c("ID", "default"), cards$default == 1)
    ),
    subjects = list(
      icu = patient_rows(
        icu,
        c("RecordID", "hour", "MAP_min_next3"),
        icu$MAP_min_next3 < 60,
        icu$RecordID,
        icu$hour
      ),
      sepsis = patient_rows(
        sepsis,
        c("patient", "ICULOS", "SepsisLabel"),
        sepsis$SepsisLabel == 1,
        sepsis$patient,
        sepsis$ICULOS
      )
    ),
    "one series" = list(
      Dingling = air_rows(air[air$station == "Dingling", ]),
      Mildura = station_rows("Mildura", 30)
    ),
    "several series" = list(
      "3 stations" = station_rows(c("Darwin", "Canberra", "Perth"), 30)
    ),
    "shared days" = list(
      "22 stations" = station_rows(levels(weather$Location)[1:22], 3)
    )
  )
})

real_world <- function(levels) {
  tables <- real_tables[[levels$structure]]
  name <- one_of(names(tables))
  rows <- tables[[name]]
  turn <- sample.int(max(rows$unit))[rows$unit]
  rows$unit <- NULL
  # The first table, the further one and the source each take a part. The rest is fresh.
  part <- ceiling(turn / (max(turn) * min(0.2, 4000 / nrow(rows))))
  thinned <- function(chosen, class, most) {
    found <- which(chosen & rows$y == class)
    found[sample.int(length(found), min(most, length(found)))]
  }
  take <- function(chosen, normal, abnormal) {
    rows[sort(c(thinned(chosen, FALSE, normal), thinned(chosen, TRUE, abnormal))), ]
  }
  source <- take(part == 3, 300, 300)
  if (levels$source == "bad") {
    source$y <- !source$y
  }
  drawn <- 0
  list(
    name = name,
    table = function(cases) {
      drawn <<- drawn + 1
      take(part == drawn, Inf, cases)
    },
    fresh = take(part > 3, 20000, 3000),
    source = source
  )
}
