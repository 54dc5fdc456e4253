# The benchmark's tasks and its sampling protocol. Base R only. It reads from `data_dir`.
#
# draw_task() gives `target` (4,000 normal and 50 abnormal rows), `source` (up to 2,500 abnormal
# rows, and normal ones if asked; with `by_source`, a list by site), `test` (other target rows) and
# `alpha`. The outcome is `y`.

read_data <- function(name, ..., dir = data_dir) {
  utils::read.csv(file.path(dir, paste0(name, ".csv.gz")), stringsAsFactors = TRUE, ...)
}

# A task's populations, from one table and logical row masks.
pools <- function(data, drop, abnormal, target, source, site = "source") {
  x <- data[setdiff(names(data), drop)]
  x$.site <- as.character(site)
  list(
    normal = x[which(target & !abnormal), ],
    target = x[which(target & abnormal), ],
    source = x[which(source & abnormal), ],
    source_normal = x[which(source & !abnormal), ]
  )
}

# `load` returns the pools; it runs once, on first use.
task <- function(load, alpha = 0.05) {
  cached <- NULL
  list(alpha = alpha, pools = function() {
    if (is.null(cached)) {
      cached <<- load()
    }
    cached
  })
}

gaussian_task <- function(target_mean, source_mean) {
  task(function() {
    set.seed(0)
    cloud <- function(n, mean) as.data.frame(t(matrix(stats::rnorm(15 * n, mean), 15)))
    list(
      normal = cloud(1e5, 0),
      target = cloud(2e4, target_mean),
      source = cloud(2e4, source_mean),
      source_normal = cloud(2e4, 0)
    )
  })
}

weather_task <- function(source_stations) {
  task(function() {
    d <- read_data("weather_aus")
    pools(
      d,
      c("RainTomorrow", "RISK_MM", "Date", "Location"),
      d$RainTomorrow == "Yes",
      d$Location %in% c("Mildura", "Woomera"),
      d$Location %in% source_stations
    )
  })
}

tasks <- list(
  # The paper's own experiments.
  nasa_rain = task(function() {
    a <- read_data("nasa_rain_target")
    d <- rbind(a, read_data("nasa_rain_source"))
    is_target <- seq_len(nrow(d)) <= nrow(a)
    pools(d, "rain_label", d$rain_label == 1, is_target, !is_target)
  }),
  delinquency = task(alpha = 0.1, function() {
    d <- stats::na.omit(read_data("give_me_some_credit"))
    pools(
      d,
      c("X", "age", "SeriousDlqin2yrs"),
      d$SeriousDlqin2yrs == 1,
      d$age %in% 1:36,
      d$age %in% 37:100
    )
  }),
  gauss_same = gaussian_task(0.5, 0.5),
  # Further tasks: a source that points elsewhere, wide data, factors and missing values.
  gauss_unrelated = gaussian_task(0.5, rep_len(c(0.5, -0.5), 15)),
  climsim = task(function() {
    d <- read_data("climsim")
    pools(
      d,
      grep("^(state|pbuf)_", names(d), value = TRUE, invert = TRUE),
      d$heavy90 == 1,
      d$hemisphere == "N",
      d$hemisphere == "S"
    )
  }),
  weather_near = weather_task(c("Cobar", "Moree", "WaggaWagga", "Nuriootpa")),
  weather_far = weather_task(c("Darwin", "Cairns")),
  card_default = task(function() {
    d <- read_data("credit_default")
    pools(
      d,
      c("ID", "EDUCATION", "default"),
      d$default == 1,
      d$EDUCATION == 1,
      d$EDUCATION %in% 2:3
    )
  }),
  intrusion = task(function() {
    d <- read_data("nsl_kdd")
    pools(
      d,
      c("attack", "family", "difficulty", "part"),
      d$family != "normal",
      d$family %in% c("normal", "r2l"),
      d$family == "dos"
    )
  })
)

more_tasks <- list(
  heart_attack = task(function() {
    d <- read_data("gusto")
    target <- d$regl %in% c(12, 14)
    pools(d, c("day30", "regl", "grpl", "grps", "tpa"), d$day30 == 1, target, !target, d$regl)
  }),
  icu_hypotension = task(function() {
    d <- read_data("icu_hours")
    pools(
      d,
      c("RecordID", "ICUType", "hour", "MAP_min_next3"),
      d$MAP_min_next3 < 60,
      d$ICUType == 3,
      d$ICUType != 3,
      d$ICUType
    )
  }),
  # The source's survey did not record four of the columns.
  diabetes_survey = task(function() {
    d <- read_data("nhanes")
    drop <- c(
      "ID",
      "SurveyYr",
      "Diabetes",
      "DiabetesAge",
      "WTINT2YR",
      "WTMEC2YR",
      "SDMVPSU",
      "SDMVSTRA",
      "Gender",
      "AgeMonths",
      "Length",
      "HeadCirc",
      "BMICatUnder20yrs",
      "TVHrsDayChild",
      "CompHrsDayChild"
    )
    pools(d, drop, d$Diabetes == "Yes", d$SurveyYr == "2011_12", d$SurveyYr == "2009_10")
  }),
  # The source: compounds with no result in the target assay, abnormal if active in any other.
  toxicity = task(function() {
    d <- read_data("tox21")
    assays <- grep("^(NR|SR)\\.", names(d), value = TRUE)
    target <- !is.na(d$SR.MMP)
    active <- ifelse(target, d$SR.MMP == 1, rowSums(d[assays], na.rm = TRUE) > 0)
    pools(d, c(assays, "mol_id", "smiles"), active, target, !target)
  }),
  vehicle_fraud = task(function() {
    d <- read_data("vehicle_fraud")
    drop <- c(
      "FraudFound_P",
      "Year",
      "PolicyNumber",
      "RepNumber",
      "Month",
      "MonthClaimed",
      "WeekOfMonth",
      "WeekOfMonthClaimed"
    )
    pools(d, drop, d$FraudFound_P == 1, d$Year > 1994, d$Year == 1994)
  }),
  # Three columns are missing mostly in bankrupt firms, through how they were collected.
  bankruptcy = task(function() {
    d <- read_data("bankruptcy")
    pools(
      d,
      c("file", "class", "Attr11", "Attr21", "Attr27"),
      d$class == 1,
      d$file == "1year",
      d$file == "5year"
    )
  }),
  network = task(function() {
    d <- read_data("unsw_nb15")
    target <- d$attack_cat %in% c("Normal", "Exploits")
    pools(
      d,
      c("id", "attack_cat", "label", "stcpb", "dtcpb", "proto"),
      d$label == 1,
      target,
      !target,
      d$attack_cat
    )
  }),
  smog = task(function() {
    d <- read_data("beijing")
    pools(
      d,
      c("station", "time", "month", "hour", "PM2.5_next24"),
      d$PM2.5_next24 > 150,
      d$station == "Dingling",
      d$station != "Dingling",
      d$station
    )
  }),
  road_deaths = task(function() {
    d <- read_data("fars")
    d$age[d$age > 900] <- NA
    d$modelyr[d$modelyr > 9000] <- NA
    d[c("inimpact", "sex")] <- lapply(d[c("inimpact", "sex")], factor)
    pools(
      d,
      c("caseid", "state", "year", "injury", "D_injury", "airbag"),
      d$injury == 4,
      d$state == 48,
      d$state != 48,
      d$state
    )
  }),
  buggy_commits = task(function() {
    d <- read_data("commits")
    pools(
      d,
      c("project", "transactionid", "commitdate", "bug"),
      d$bug == 1,
      d$project == "postgres",
      d$project != "postgres",
      d$project
    )
  })
)

further_tasks <- list(
  adult = task(function() {
    d <- read_data("adult")
    pools(
      d,
      c("salary", "sex", "relationship", "fnlwgt"),
      d$salary == ">50K",
      d$sex == "Female",
      d$sex == "Male"
    )
  }),
  bank = task(function() {
    d <- read_data("bank_marketing")
    pools(d, c("y", "duration", "housing"), d$y == "yes", d$housing == "yes", d$housing == "no")
  }),
  readmission = task(alpha = 0.1, function() {
    d <- read_data("diabetes130", na.strings = "?")
    d <- d[!d$discharge_disposition_id %in% c(11, 13, 14, 19:21), ]
    ids <- c("admission_type_id", "discharge_disposition_id", "admission_source_id")
    d[ids] <- lapply(d[ids], factor)
    young <- as.integer(d$age) <= 5
    pools(
      d,
      c("encounter_id", "patient_nbr", "age", "readmitted"),
      d$readmitted == "<30",
      young,
      !young
    )
  }),
  hotel = task(function() {
    d <- unique(read_data("hotel_bookings", na.strings = c("NA", "NULL")))
    drop <- c(
      "hotel",
      "is_canceled",
      "reservation_status",
      "reservation_status_date",
      "assigned_room_type",
      "required_car_parking_spaces",
      "booking_changes",
      "country"
    )
    pools(d, drop, d$is_canceled == 1, d$hotel == "Resort Hotel", d$hotel == "City Hotel")
  }),
  rain_reversed = task(function() {
    a <- read_data("nasa_rain_source")
    d <- rbind(a, read_data("nasa_rain_target"))
    is_target <- seq_len(nrow(d)) <= nrow(a)
    pools(d, "rain_label", d$rain_label == 1, is_target, !is_target)
  }),
  icu_death = task(function() {
    d <- read_data("icu_stays")
    medical <- d$ICUType %in% c(1, 3)
    pools(
      d,
      c("RecordID", "In.hospital_death", "ICUType"),
      d$In.hospital_death == 1,
      medical,
      !medical,
      d$ICUType
    )
  }),
  motor_claims = task(alpha = 0.1, function() {
    d <- read_data("motor_claims")
    pools(
      d,
      c("id", "claim", "nclaims", "zone", "postcode", "long", "lat"),
      d$claim == 1,
      d$zone == 1,
      d$zone != 1,
      d$zone
    )
  }),
  mine_injury = task(function() {
    d <- read_data("mines")
    target <- d$COMMODITY == "Sand & gravel"
    pools(
      d,
      c("NUM_INJURIES", "COMMODITY", "PRIMARY", "YEAR", "US_STATE"),
      d$NUM_INJURIES > 0,
      target,
      !target,
      d$COMMODITY
    )
  }),
  hard_drives = task(function() {
    d <- read_data("hard_drives")
    target <- d$model == "ST4000DM000"
    pools(d, c("serial", "model", "time", "status"), d$status == 1, target, !target, d$model)
  }),
  exoplanets = task(function() {
    d <- read_data("kepler")
    drop <- c(
      "kepoi_name",
      "star",
      "koi_disposition",
      "koi_steff",
      "koi_time0bk",
      grep("_err", names(d), value = TRUE)
    )
    pools(d, drop, d$koi_disposition == "CONFIRMED", d$koi_steff >= 5200, d$koi_steff < 5200)
  }),
  police_search = task(function() {
    d <- read_data("police_stops")
    drop <- c(
      "idNum",
      "date",
      "MDC",
      "citationIssued",
      "personSearch",
      "vehicleSearch",
      "policePrecinct",
      "neighborhood",
      "lat",
      "long"
    )
    pools(
      d,
      drop,
      d$personSearch == "YES",
      d$policePrecinct == 5,
      d$policePrecinct != 5,
      d$policePrecinct
    )
  }),
  buggy_modules = task(function() {
    d <- read_data("nasa_mdp")
    pools(
      d,
      c("project", "Defective"),
      d$Defective == "Y",
      d$project == "JM1",
      d$project != "JM1",
      d$project
    )
  })
)

draw_task <- function(
  task,
  seed,
  n_target = 50,
  n_source = 2500,
  n_normal = min(4000, nrow(p$normal) %/% 2),
  n_source_normal = 0,
  by_source = FALSE
) {
  p <- task$pools()
  set.seed(seed)
  shuffled <- lapply(p, function(x) sample.int(nrow(x)))
  take <- function(pool, skip, n, label) {
    rows <- utils::head(shuffled[[pool]][seq_along(shuffled[[pool]]) > skip], n)
    x <- p[[pool]][rows, ]
    x$y <- factor(rep(label, nrow(x)), c("normal", "abnormal"))
    x
  }
  tidy <- function(x) `rownames<-`(x[names(x) != ".site"], NULL)
  source <- rbind(
    take("source", 0, n_source, "abnormal"),
    take("source_normal", 0, n_source_normal, "normal")
  )
  list(
    target = tidy(rbind(
      take("normal", 0, n_normal, "normal"),
      take("target", 0, n_target, "abnormal")
    )),
    source = if (by_source) split(tidy(source), source$.site) else tidy(source),
    test = tidy(rbind(
      take("normal", n_normal, 20000, "normal"),
      take("target", n_target, 5000, "abnormal")
    )),
    alpha = task$alpha
  )
}

# Type-II error of a score (higher = more abnormal) at a test Type-I error of exactly alpha,
# so that methods are compared at the same false-alarm rate. Ties at the cut are shared out.
matched_type2 <- function(score, y, alpha) {
  normal <- score[y == "normal"]
  abnormal <- score[y == "abnormal"]
  cut <- stats::quantile(normal, 1 - alpha, type = 1, names = FALSE)
  share <- (alpha - mean(normal > cut)) / mean(normal == cut)
  1 - mean(abnormal > cut) - share * mean(abnormal == cut)
}
