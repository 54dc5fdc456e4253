# The threshold: an order statistic of the scores of held-out normal rows (Tong, Feng and Li 2018).
# Rows in units or with weights get the same rule at their effective size.

# The most calibration rows that may lie above the threshold, or -1.
allowed_alarms <- function(n, alpha, delta) {
  alarms <- stats::qbinom(delta, n, alpha)
  alarms - (stats::pbinom(alarms, n, alpha) > delta)
}

fewest_calibration_rows <- function(alpha, delta) {
  n <- pmax(1, floor(log(delta) / log1p(-alpha)))
  n + (allowed_alarms(pmin(n, 1e15), alpha, delta) < 0)
}

# The highest share of `size` effective rows that may lie above the threshold, or NA.
allowed_share <- function(size, alpha, delta) {
  excess <- function(alarms) {
    stats::pbeta(alpha, alarms + 1, size - alarms, lower.tail = FALSE) - delta
  }
  if (!isTRUE(size > 0 && excess(0) <= 0)) {
    NA
  } else {
    stats::uniroot(excess, c(0, size * (1 - 1e-9)))$root / size
  }
}

# The lowest `score` whose true false-alarm rate is at most alpha but for the chance delta, or Inf.
# It has at most the `share` of the sample above it, which is worth `size` independent rows.
guaranteed_cut <- function(sample, alpha, delta) {
  n <- length(sample$score)
  size <- size_at(sample, alpha, delta) / undersampling(sample, alpha)
  share <- if (is_simple(sample)) {
    allowed_alarms(n, alpha, delta) / n
  } else {
    allowed_share(size, alpha, delta)
  }
  if (is.na(share) && highest_is_safe(sample, alpha, delta)) {
    share <- 0
  }
  list(
    score = if (isTRUE(share >= 0)) matched_cut(sample, share)$score else Inf,
    share = share,
    size = size
  )
}

# Where high scores weigh more, the heaviest rows of all may be absent, and the sample then
# understates both their share and its variance. The root is the least allowance that held delta in
# simulations of stepped and of tilted weights.
undersampling <- function(sample, alpha) {
  weights <- sample$weight
  if (is.null(weights)) {
    return(1)
  }
  heft <- function(weights) sum(weights) / kish_size(weights)
  top <- sample$score >= matched_cut(sample, min(2 * alpha, 1))$score
  sqrt(max(heft(weights[top]) / heft(weights), 1))
}

# The highest score fails only if no unit reaches the top alpha of all normal rows.
highest_is_safe <- function(sample, alpha, delta) {
  too_short <- isTRUE(sample$memories < enough_memories / 2)
  if (is.null(sample$unit) || max(sample$unit) < units_needed(alpha, delta) || too_short) {
    return(FALSE)
  }
  # A few rows cannot show that they come together.
  wider <- max(alpha, min(20 / length(sample$score), 0.05))
  top <- sample$score >= matched_cut(sample, wider)$score
  none_reaches <- function(unit) {
    (1 - mean(tapply(top, unit, any)) * alpha / wider)^(max(unit) / undersampling(sample, alpha))
  }
  ways <- Filter(
    length,
    list(sample$unit, sample$block, if (isTRUE(sample$renewal == 1)) sample$subject)
  )
  all(vapply(ways, none_reaches, 0) <= delta)
}

# Fewer units cannot tell how much units differ.
fewest_units <- 15

units_needed <- function(alpha, delta) {
  min(fewest_units, fewest_calibration_rows(alpha, delta))
}

# The most groups that can share delta equally, taking the largest first.
count_guaranteed <- function(sizes, alpha, delta) {
  sizes <- sort(sizes, decreasing = TRUE)
  sum(sizes >= fewest_calibration_rows(alpha, delta / seq_along(sizes)))
}

# `units` are those of the normal rows, of which `set_aside` must train. `kind` says what they are.
check_calibration_size <- function(units, kind, alpha, delta, set_aside = 0) {
  n <- length(units)
  count <- vctrs::vec_unique_count(units)
  too_few <- function(count, needed, noun, size = count - set_aside) {
    abort_too_few(
      "need {needed} {noun} to calibrate.",
      if (set_aside > 0) {
        "With {set_aside} for training that makes {needed + set_aside}, and the target has {count}."
      } else {
        "There {?is/are} {count}."
      },
      size,
      alpha,
      delta,
      unit_remedy(kind)
    )
  }
  if (count < n && count - set_aside < units_needed(alpha, delta)) {
    size <- (count >= fewest_training_normals) * (count - set_aside)
    too_few(count, units_needed(alpha, delta), "units of normal rows", size)
  }
  if (n - set_aside < fewest_calibration_rows(alpha, delta)) {
    too_few(n, fewest_calibration_rows(alpha, delta), "normal rows")
  }
}

unit_remedy <- function(kind) {
  if (kind == "cluster") {
    "For further rows of these same subjects, name {.arg time} or leave out {.arg cluster}."
  } else if (kind != "rows") {
    "If the rows are in fact independent, give {.code cluster = FALSE} and no {.arg time}."
  }
}

# `size` independent rows would allow the alpha and the delta that it names.
abort_too_few <- function(need, have, size, alpha, delta, remedy = NULL, env = parent.frame()) {
  size <- max(size, 0)
  possible <- ceiling(-expm1(log(delta) / size) * 1e4 + 1e-6) / 1e4
  other <- ceiling(exp(size * log1p(-alpha)) * 1e3) / 1e3
  abort_tlnp(
    "too_few_normals",
    paste("{.arg alpha} = {alpha} and {.arg delta} = {delta}", need),
    x = have,
    i = paste0(
      "Add normal rows",
      if (possible < 1) paste(", or use {.arg alpha} =", possible, "or more"),
      if (other < 0.5) paste(", or {.arg delta} =", other),
      "."
    ),
    i = remedy,
    env = env
  )
}
