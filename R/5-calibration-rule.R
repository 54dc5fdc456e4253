# The threshold: an order statistic of the scores of held-out normal rows (Tong, Feng and Li 2018).

fewest_training_normals <- 5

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

# Splits the target's normal rows into `training`, in random order, and `calibration`.
split_normals <- function(normal, data_rows, settings) {
  control <- settings$control
  n <- length(normal)
  if (is.null(settings$delta)) {
    if (!is.null(control$calibration) || !is.null(control$calibration_rows)) {
      abort_tlnp("Calibration rows need a {.arg delta}. Give one, or drop them.", "argument")
    }
    held_out <- logical(n)
  } else if (!is.null(control$calibration_rows)) {
    held_out <- normal %in% named_rows(control$calibration_rows, data_rows)
  } else {
    check_calibration_size(n, settings$alpha, settings$delta, fewest_training_normals)
    size <- if (is.null(control$calibration)) {
      calibration_size(n, settings$alpha, settings$delta)
    } else {
      round(control$calibration * n)
    }
    held_out <- replace(rep(TRUE, n), sample.int(n, n - size), FALSE)
  }
  if (!is.null(settings$delta)) {
    check_calibration_size(sum(held_out), settings$alpha, settings$delta)
  }
  if (sum(!held_out) < fewest_training_normals) {
    abort_tlnp(
      c(
        "Training needs {fewest_training_normals} normal target rows, and has {sum(!held_out)}.",
        i = "Add normal rows, or hold out fewer for calibration."
      ),
      "too_few_normals"
    )
  }
  list(training = shuffle(normal[!held_out]), calibration = normal[held_out])
}

named_rows <- function(rows, data_rows) {
  fits <- if (is.logical(rows)) length(rows) == data_rows else all(rows <= data_rows)
  if (!fits) {
    abort_argument(rows, "calibration_rows", paste("a choice among the", data_rows, "rows of data"))
  }
  if (is.logical(rows)) which(rows) else rows
}

# Training gains little past a few hundred normal rows in the top alpha, and every further
# calibration row moves the false-alarm rate closer to alpha.
calibration_size <- function(n, alpha, delta) {
  training <- min(round(0.4 * n), max(20000, 200 / alpha))
  size <- min(max(n - training, fewest_calibration_rows(alpha, delta)), n - fewest_training_normals)
  # Rows that do not allow one more alarm only push the threshold up, so they train.
  alarms <- allowed_alarms(size, alpha, delta)
  alarms + 1 + stats::qnbinom(delta, alarms + 1, alpha, lower.tail = FALSE)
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

# Sets the threshold from `scores` of normal rows. Without `delta` they are training rows, and the
# method may have its own `threshold`.
calibrate <- function(detector, scores, alpha, delta, threshold = NULL) {
  scores <- sort(scores, method = "radix")
  n <- length(scores)
  rank <- if (is.null(delta)) n - floor(alpha * n + 1e-9) else threshold_rank(n, alpha, delta)
  detector$threshold <- threshold %||% scores[max(rank, 1)]
  detector$normal_scores <- scores
  detector$alpha <- alpha
  detector["delta"] <- list(delta)
  detector
}

# The conformal p-value: the share of normal rows that score at least as high, counting the new one.
p_values <- function(detector, scores) {
  n <- length(detector$normal_scores)
  (n + 1 - findInterval(scores, detector$normal_scores, left.open = TRUE)) / (n + 1)
}
