# The threshold: an order statistic of the scores of held-out normal rows (Tong, Feng and Li 2018).

# The least k for which flagging scores above the k-th of n keeps the guarantee. Above n if none.
threshold_rank <- function(n, alpha, delta) {
  n - allowed_alarms(n, alpha, delta)
}

# The most calibration rows that may lie above the threshold, or -1.
allowed_alarms <- function(n, alpha, delta) {
  alarms <- stats::qbinom(delta, n, alpha)
  alarms - (stats::pbinom(alarms, n, alpha) > delta)
}

fewest_calibration_rows <- function(alpha, delta) {
  n <- max(1, floor(log(delta) / log1p(-alpha)))
  n + (allowed_alarms(n, alpha, delta) < 0)
}

check_calibration_size <- function(n, alpha, delta, set_aside = 0) {
  needed <- fewest_calibration_rows(alpha, delta)
  if (n - set_aside >= needed) {
    return(invisible())
  }
  possible <- ceiling(-expm1(log(delta) / max(n - set_aside, 0)) * 1e4) / 1e4
  abort_tlnp(
    c(
      "{.arg alpha} = {alpha} and {.arg delta} = {delta} need {needed} normal rows to calibrate.",
      x = if (set_aside > 0) {
        "With {set_aside} for training that makes {needed + set_aside}, and the target has {n}."
      } else {
        "There {?is/are} {n}."
      },
      i = if (possible < 1) {
        "Add normal rows, or use {.arg alpha} = {possible} or more."
      } else {
        "Add normal rows."
      }
    ),
    "too_few_normals"
  )
}

# A calibration row that also trained voids the guarantee. Its score is then a training row's to the
# last bit, which among nearly distinct scores is seldom chance. With many ties there is no telling.
check_unseen_rows <- function(scores, training_scores, arg) {
  if (length(training_scores) == 0) {
    return(invisible())
  }
  repeated <- vctrs::vec_duplicate_detect(scores)
  # A fresh row matches one of the larger set about as often as that set's rows match each other.
  larger <- if (length(scores) > length(training_scores)) scores else training_scores
  chance <- mean(vctrs::vec_duplicate_detect(larger))
  tolerated <- 5 + (0.02 + 3 * chance) * min(length(scores), length(training_scores))
  if (mean(repeated) < 0.1 && sum(scores[!repeated] %in% training_scores) > tolerated) {
    remedy <- if (arg == "source") "Take the target's rows out of it." else "Give fresh rows."
    abort_tlnp(
      c(
        "Through {.arg {arg}}, some rows would both train and calibrate.",
        x = "That voids the guarantee.",
        i = remedy
      ),
      "overlap"
    )
  }
}
