# The monitor's false warnings and its power, on simulated streams of 12 periods of 600 rows.
source("bench/setup.R")

columns <- paste0("x", 1:6)

# Abnormal rows are shifted in every column, and each column follows an AR(1) process.
series <- function(n, correlation, prevalence) {
  x <- replicate(6, {
    noise <- rnorm(n + 200, sd = sqrt(1 - correlation^2))
    tail(as.vector(stats::filter(noise, correlation, "recursive")), n)
  })
  y <- runif(n) < prevalence
  rows <- setNames(data.frame(x + 0.8 * y), columns)
  cbind(rows, y = as.integer(y), step = seq_len(n))
}

# Each changes the rows from period 7 on. The shift doubles a linear score's false alarms.
faults <- list(
  "dead column" = function(rows) transform(rows, x2 = NA),
  "stuck column" = function(rows) transform(rows, x2 = x2[1]),
  "other units" = function(rows) transform(rows, x2 = 2.54 * x2),
  "doubled false alarms, by a shift" = function(rows) {
    rows[columns] <- rows[columns] + (qnorm(0.957) - qnorm(0.914)) / sqrt(6)
    rows
  }
)

one_run <- function(correlation, key) {
  fit <- suppressMessages(tlnp(
    y ~ .,
    series(4000, correlation, 0.0125),
    time = if (key) "step",
    control = one_thread
  ))
  watch <- function(rows) tlnp_monitor(fit, rows, "period")$alarm
  stream <- function(prevalence) {
    cbind(series(7200, correlation, prevalence), period = rep(1:12, each = 600))
  }
  normal <- stream(0)
  # Twice the false alarms, with little else changed: some rows are swapped for flagged ones.
  spare <- series(4000, 0, 0)
  flagged <- spare[scores_of(fit, spare) > 0, columns]
  swap <- function(rows) {
    chosen <- sample(nrow(rows), nrow(rows) * nrow(flagged) / (4000 - nrow(flagged)))
    rows[chosen, columns] <- flagged[seq_along(chosen), ]
    rows
  }
  caught <- vapply(
    c(faults, "doubled, in the tail alone" = swap),
    function(fault) any(watch(rbind(normal[1:3600, ], fault(normal[3601:4800, ])))[7:8]),
    NA
  )
  c(
    "false warning, normal rows" = any(watch(normal)),
    "false warning, with abnormal rows" = any(watch(stream(0.0125))),
    caught
  )
}

runs <- as.integer(c(commandArgs(trailingOnly = TRUE)[-1], 500)[1])
cases <- list(
  independent = list(0, FALSE),
  "AR(0.9), time named" = list(0.9, TRUE),
  "AR(0.9), no key" = list(0.9, FALSE)
)
show_table(
  "Share of runs",
  sapply(cases, function(case) colMeans(simulate(runs, function() do.call(one_run, case))))
)
