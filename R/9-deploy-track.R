#' Follow a drift
#'
#' Flags rows one after another, and moves the threshold after each row that is confirmed normal: up
#' by `step * (1 - alpha)` if it was flagged, and down by `step * alpha` if not. A row's own outcome
#' never changes its flag.
#'
#' Whatever the rows are, the share of `n` confirmed normal rows that is flagged then differs from
#' `alpha` by exactly the threshold's net move over `step * n`. So it goes to `alpha` as long as the
#' scores stay within some range. This replaces the fit's guarantee, and says nothing about misses:
#' after a sensor fails, false alarms come back to `alpha` and the misses stay. See
#' [tlnp_monitor()].
#'
#' Whether a row gets confirmed must not depend on its flag. If only flagged rows are looked into,
#' the threshold can only rise.
#'
#' Rows are taken in the order of the fit's `time` column if `new_data` has it, and else as they
#' come. They all count the same. With `by`, each group's threshold moves by itself. For several
#' streams of other kinds, track a copy of the detector on each. [tlnp_recalibrate()] with a new
#' level or rows ends the tracking.
#'
#' @param fit A detector from [tlnp()], or from an earlier call.
#' @param new_data A data frame with the predictors and the outcome, which is `NA` where it is not
#'   known.
#' @param type A string: `"class"` or `"score"`, as in [predict.tlnp()].
#' @param step `NULL`, or a number: the step, in standard deviations of the calibration scores. A
#'   larger one follows faster, and misses more where nothing drifts. `NULL` keeps the last call's,
#'   and starts at 0.2.
#' @inheritParams tlnp_evaluate
#' @return A list of the `predictions`, as from [predict.tlnp()], and the `detector` with its latest
#'   threshold. Save that and give it the next rows: the flags are those of one long call.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 4, target_mean = 1)
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' drifted <- transform(rows$test[1:2000, ], x1 = x1 + 1)
#' table(predict(fit, drifted))
#' tracked <- tlnp_track(fit, drifted)
#' table(tracked$predictions)
#' tracked$detector
#' @export
tlnp_track <- function(fit, new_data, truth = NULL, type = "class", step = NULL) {
  fit <- open_fit(fit)
  check_choice(type, c("class", "score"))
  check_number(step, "(0, 10]", null = TRUE)
  frame <- as_frame(new_data, "new_data")
  abnormal <- suppressMessages(read_truth(fit, frame, truth), "tlnp_message_left_out")
  scored <- score_new_data(fit, new_data)
  calibration <- fit$calibration
  tracked <- calibration$tracked %||% list(step = usual_step, rows = c(0, 0), flags = c(0, 0))
  tracked$step <- step %||% tracked$step

  arrangement <- time_order(frame, fit$keys$time)
  group <- (scored$group %||% rep(1L, nrow(frame)))[arrangement]
  moves <- tracked$step * score_spread(calibration$normal$score) * (1:0 - calibration$alpha)
  margin <- margins(calibration, scored)
  for (rows in split(arrangement, group)) {
    at <- scored$group[rows[1]] %||% 1
    if (has_threshold(calibration, at)) {
      path <- threshold_path(
        scored$score[rows],
        abnormal[rows] %in% FALSE,
        calibration$threshold[at],
        moves
      )
      margin[rows] <- scored$score[rows] - path[seq_along(rows)]
      calibration$threshold[at] <- path[length(path)]
    }
  }
  # The confirmed rows of each class, normal first.
  tracked$rows <- tracked$rows + tabulate(abnormal + 1L, 2)
  tracked$flags <- tracked$flags + tabulate(abnormal[margin > 0] + 1L, 2)
  calibration$tracked <- tracked
  fit$calibration <- calibration
  list(predictions = margin_predictions(fit$outcome, margin, type), detector = seal_fit(fit))
}

usual_step <- 0.2

# Whether tracking has moved a threshold.
is_tracked <- function(calibration) {
  isTRUE(calibration$tracked$rows[1] > 0)
}

time_order <- function(frame, time) {
  if (!isTRUE(time %in% names(frame))) {
    return(seq_len(nrow(frame)))
  }
  times <- read_times(frame[[time]], time, "new_data")
  if (anyNA(times)) {
    abort_key("time", time, "new_data", "has missing values.", "Fill them in, or drop those rows.")
  }
  order(times)
}

# The threshold that each row meets, and then the next row's. `moves` are those after a normal row
# that is flagged and one that is not.
threshold_path <- function(scores, is_normal, threshold, moves) {
  path <- numeric(length(scores))
  for (row in seq_along(scores)) {
    path[row] <- threshold
    if (is_normal[row]) {
      threshold <- threshold + if (scores[row] > threshold) moves[1] else moves[2]
    }
  }
  c(path, threshold)
}

tracking_lines <- function(calibration) {
  tracked <- calibration$tracked
  sprintf(
    "Tracked: the threshold follows confirmed normal rows, so their long-run false-alarm rate goes
     to %s. So far it flagged %s of %s. There is no guarantee for a fixed threshold.",
    percent(calibration$alpha),
    percent(tracked$flags[1] / tracked$rows[1]),
    count_text(tracked$rows[1])
  )
}

tracked_miss_lines <- function(tracked) {
  sprintf(
    "The fit's estimate does not hold after drift. While tracked, it missed %s of %s confirmed
     abnormal rows.",
    count_text(tracked$rows[2] - tracked$flags[2]),
    count_text(tracked$rows[2])
  )
}
