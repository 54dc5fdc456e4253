# The benchmark's nine tasks and its sampling protocol. Base R only. It reads from `data_dir`.
#
# draw_task() gives `target` (4,000 normal and 50 abnormal rows), `source` (up to 2,500 abnormal
# rows, and normal ones if asked), `test` (other target rows) and `alpha`. The outcome is `y`.

read_data <- function(name, ..., dir = data_dir) {
  utils::read.csv(file.path(dir, paste0(name, ".csv.gz")), stringsAsFactors = TRUE, ...)
}

# A task's populations, from one table and logical row masks.
pools <- function(data, drop, abnormal, target, source) {
  x <- data[setdiff(names(data), drop)]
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

draw_task <- function(
  task,
  seed,
  n_target = 50,
  n_source = 2500,
  n_normal = 4000,
  n_source_normal = 0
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
  tidy <- function(x) `rownames<-`(x, NULL)
  list(
    target = tidy(rbind(
      take("normal", 0, n_normal, "normal"),
      take("target", 0, n_target, "abnormal")
    )),
    source = tidy(rbind(
      take("source", 0, n_source, "abnormal"),
      take("source_normal", 0, n_source_normal, "normal")
    )),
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
