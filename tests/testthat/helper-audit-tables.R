# The audit's tables, which cross what users' tables differ in. bench/audit.R adds real rows.

audit_factors <- list(
  structure = c("independent", "subjects", "one series", "several series", "shared days"),
  sorted = c("by subject", "by time", "not"),
  id = c("text", "number", "absent"),
  keys = c("named", "unnamed"),
  clock = c("date", "epoch seconds", "yyyymmdd", "day number", "absent"),
  weights = c("none", "none", "none", "unrelated", "sampling"),
  groups = c("none", "none", "none", "three"),
  source = c("absent", "good", "bad", "rounded copy"),
  cases = c(0, 5, 20, 50, 200),
  spread = c("scattered cases", "episodes"),
  tails = c("light", "heavy")
)

one_of <- function(values) values[sample.int(length(values), 1)]

draw_levels <- function(factors = audit_factors) {
  levels <- lapply(factors, one_of)
  if (levels$cases == 0 && levels$source %in% c("absent", "rounded copy")) {
    levels$source <- "good"
  }
  levels
}

standard_noise <- function(n) matrix(stats::rnorm(6 * n), n)

remembering_noise <- function(n, memory) {
  stats::filter(standard_noise(n + 300), memory, "recursive")[-(1:300), ] * sqrt(1 - memory^2)
}

# Each row's `subject` and `day`, with the part of its columns that is not its subject's.
simulated_layout <- function(structure, n, subjects, memory) {
  if (structure == "independent") {
    return(list(subject = seq_len(n), day = sample.int(1500, n, TRUE), x = standard_noise(n)))
  }
  if (structure == "subjects") {
    visits <- ceiling(stats::rexp(subjects) * n / subjects)
    subject <- rep(seq_len(subjects), visits)
    day <- sample.int(1200, subjects, TRUE)[subject] + 7 * sequence(visits)
    return(list(subject = subject, day = day, x = standard_noise(length(day))))
  }
  days <- n %/% subjects
  day <- rep(seq_len(days), subjects)
  x <- if (structure == "shared days") {
    sqrt(0.4) * remembering_noise(days, memory)[day, ] + sqrt(0.6) * standard_noise(length(day))
  } else {
    do.call(rbind, lapply(rep(days, subjects), remembering_noise, memory))
  }
  list(subject = rep(seq_len(subjects), each = days), day = day, x = x)
}

# A world has `table(cases)`, which draws a table of `subject`, `day`, `y` and predictors; `fresh`
# rows of both classes; and a `source`.
simulated_world <- function(levels) {
  structure <- levels$structure
  n <- one_of(c(1500, 2500, 4000))
  subjects <- switch(
    structure,
    subjects = one_of(c(80, 200, 500)),
    "several series" = one_of(2:6),
    "shared days" = one_of(c(8, 15, 19, 20, 25)),
    1
  )
  memory <- one_of(if (structure == "shared days") c(0, 0.5, 0.7) else c(0.5, 0.8, 0.9, 0.95))
  own <- switch(
    structure,
    subjects = one_of(c(0.3, 0.5, 0.8)),
    "several series" = ,
    "shared days" = one_of(c(0, 0.1, 0.3)),
    0
  )
  # Machines and stations stay, and patients are new.
  stay <- !structure %in% c("independent", "subjects")
  effects <- standard_noise(subjects)
  has_size <- structure == "subjects" && one_of(c(TRUE, FALSE))
  complete <- function(layout, abnormal, shift = 0.7) {
    offsets <- if (stay) effects else standard_noise(max(layout$subject))
    x <- sqrt(own) * offsets[layout$subject, ] + sqrt(1 - own) * layout$x + shift * abnormal
    if (has_size) {
      x[, 6] <- round(offsets[layout$subject, 6], 3)
    }
    if (levels$tails == "heavy") {
      x <- cbind(exp(x[, 1:3]), sinh(1.5 * x[, 4:6]))
    }
    data.frame(x, y = abnormal, layout[c("subject", "day")])
  }
  apart <- function(normal, abnormal, ...) {
    n <- normal + abnormal
    subject <- if (stay) sample.int(subjects, n, TRUE) else seq_len(n)
    layout <- list(subject = subject, day = sample.int(1500, n, TRUE), x = standard_noise(n))
    complete(layout, seq_len(n) > normal, ...)
  }
  list(
    table = function(cases) {
      layout <- simulated_layout(structure, n, subjects, memory)
      length <- if (levels$spread == "episodes") 4 else 1
      starts <- sample.int(length(layout$day) - length, ceiling(cases / length))
      chosen <- outer(seq_len(length), starts, `+`)[seq_len(cases)]
      complete(layout, seq_along(layout$day) %in% chosen)
    },
    fresh = apart(20000, 3000),
    source = apart(300, 300, shift = if (levels$source == "bad") -0.7 else 0.6)
  )
}

# Rows as a user has them. Those of a `later` turn have other days, and other subjects where those
# do not stay.
dress_rows <- function(rows, levels, later = 0) {
  day <- as.Date("2005-01-01") + rows$day + 5000 * later
  subject <- rows$subject + 1e5 * later * (levels$structure %in% c("independent", "subjects"))
  rows$id <- switch(levels$id, text = sprintf("S%06d", subject), number = subject)
  rows$when <- switch(
    levels$clock,
    date = day,
    "epoch seconds" = as.numeric(day) * 86400,
    yyyymmdd = as.numeric(format(day, "%Y%m%d")),
    "day number" = as.numeric(day)
  )
  if (levels$groups != "none") {
    rows$ward <- sample(c("a", "b", "c"), nrow(rows), TRUE)
  }
  arranged <- switch(
    levels$sorted,
    "by subject" = order(subject, day),
    "by time" = order(day, subject),
    not = sample.int(nrow(rows))
  )
  rows[arranged, setdiff(names(rows), c("subject", "day"))]
}

# Sampling keeps a third of the normal rows that are high in the first column.
weigh_rows <- function(rows, levels) {
  if (levels$weights == "unrelated") {
    rows$w <- stats::rlnorm(nrow(rows), 0, 0.5)
  } else if (levels$weights == "sampling") {
    first <- Filter(is.numeric, rows)[[1]]
    high <- first > stats::quantile(first, 0.7, na.rm = TRUE) & !rows$y
    rows$w <- 1 + 2 * (high %in% TRUE)
    rows <- rows[stats::runif(nrow(rows)) < 1 / rows$w, ]
  }
  rows
}

audit_source <- function(world, target, levels) {
  source <- dress_rows(world$source, levels, later = -1)
  if (levels$source == "rounded copy") {
    measured <- names(Filter(
      is.double,
      world$source[intersect(names(world$source), names(source))]
    ))
    copy <- target[names(source)]
    copy[measured] <- lapply(copy[measured], signif, 5)
    source <- rbind(source, copy)
  }
  if (levels$source != "absent") source
}

audit_keys <- function(levels) {
  named <- levels$keys == "named"
  list(
    cluster = if (named && levels$id != "absent" && levels$structure != "one series") "id",
    time = if (named && levels$clock != "absent") "when",
    by = if (levels$groups != "none") "ward",
    weights = if (levels$weights != "none") "w"
  )
}
