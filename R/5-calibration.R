# The calibration: the normal rows that set the threshold, and all that follows from them.

# `origin` says where the `scores` are from: rows "held_out" of the fit, "fresh" rows, or the
# "training" rows, which give no guarantee and so have no `delta`. A method may bring its own
# `threshold` for those. `labels` are the ones that these rows have and the training rows lack.
new_calibration <- function(scores, origin, alpha, delta, threshold = NULL, labels = list()) {
  scores <- sort(scores, method = "radix")
  if (origin == "training") {
    threshold <- threshold %||% matched_cut(scores, alpha)$score
  } else {
    check_calibration_size(length(scores), alpha, delta)
    threshold <- scores[threshold_rank(length(scores), alpha, delta)]
  }
  list(
    origin = origin,
    alpha = alpha,
    delta = delta,
    threshold = threshold,
    scores = scores,
    labels = labels
  )
}

# The same rows at another level.
move_level <- function(calibration, alpha, delta) {
  if (alpha == calibration$alpha && identical(delta, calibration$delta)) {
    return(calibration)
  }
  if (!is.null(delta) && !has_guarantee(calibration)) {
    abort_tlnp(
      c(
        "This detector was fitted with {.code delta = NULL}, so it has no held-out rows.",
        i = "For a guarantee, give fresh normal rows as {.arg new_data}."
      ),
      "argument"
    )
  }
  new_calibration(calibration$scores, calibration$origin, alpha, delta, labels = calibration$labels)
}

has_guarantee <- function(calibration) {
  calibration$origin != "training"
}

calibration_count <- function(calibration) {
  length(calibration$scores) * has_guarantee(calibration)
}

# Scores less the threshold. Rows above 0 are flagged.
margins <- function(calibration, scores) {
  scores - calibration$threshold
}

p_values <- function(calibration, scores) {
  core_p_values(calibration$scores, rep(1, length(calibration$scores)), scores)
}

# The share of its own rows that it flags.
flagged_share <- function(calibration) {
  mean(margins(calibration, calibration$scores) > 0)
}

# The false-alarm rate that the threshold gives on average.
expected_type1 <- function(calibration) {
  n <- length(calibration$scores)
  (flagged_share(calibration) * n + 1) / (n + 1)
}

# The level on the held-out p-values that stands for the threshold. Ties do not lower it, as they
# raise those p-values already.
held_out_level <- function(calibration) {
  if (!has_guarantee(calibration)) {
    return(calibration$alpha)
  }
  n <- length(calibration$scores)
  (allowed_alarms(n, calibration$alpha, calibration$delta) + 1) / (n + 1)
}
