#' Follow a drift
#'
#' Flags rows one after another, and moves the threshold after each normal row: up by
#' `step * (1 - alpha)` if it was flagged, and down by `step * alpha` if not. A row's own outcome
#' never changes its flag.
#'
#' Whatever the rows are, the share of `n` normal rows that is flagged then differs from `alpha` by
#' exactly the threshold's net move over `step * n`. So it goes to `alpha` as long as the scores
#' stay within some range. This replaces the fit's guarantee, and says nothing about misses: after a
#' sensor fails, false alarms come back to `alpha` and the misses stay. See [tlnp_monitor()].
#'
#' @section Rows with no outcome:
#' Give every row, also where only alarms are looked into. A row with no outcome moves the threshold
#' as far as it is likely to be normal, and the rate is then approximate. An alarm is taken to be
#' false as often as those with an outcome were, so record the false ones too: until one is known,
#' rows with no outcome move nothing, unless alarms have long been due. The unflagged rows are taken
#' to hide as many cases as the fit's miss rate implies.
#'
#' Where outcomes come late, flag today's rows with [predict()][predict.tlnp], and track them once
#' their outcomes are in. If the fit has `time`, you can also track them now, and give them again
#' with their outcomes. The detector knows its last 100,000 rows by a hash, counts none twice, and
#' refuses a row that already had its outcome. A row that comes again is scored at the latest
#' threshold.
#'
#' @section Order and groups:
#' Rows are taken in the order of the fit's `time` column, which every call must have once one has,
#' and else as they come. They all count the same, but for empty rows and other domains', which move
#' nothing. With `by`, each group's threshold moves by itself. For several streams of other kinds,
#' track a copy of the detector on each.
#'
#' A new level or new rows in [tlnp_recalibrate()] end the tracking. Once recent normal rows score
#' 0.3 deviations higher or lower than the calibration rows, it needs new rows, probabilities are
#' refused, and p-values follow the threshold.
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
  tracked <- calibration$tracked %||% new_tracking(calibration)
  tracked$step <- step %||% tracked$step
  idle <- c(blank_rows(frame), suppressMessages(beside_target(fit$keys, frame)))
  time <- tracking_times(frame, fit$keys$time, tracked, idle)
  rows <- vctrs::data_frame(
    row = seq_len(nrow(frame)),
    blend = scored$blend,
    unusual = scored$unusual %||% -Inf,
    outcome = replace(as.double(abnormal), is.na(abnormal), 2),
    group = scored$group %||% 1L,
    hash = if (!is.null(time)) row_identities(fit, frame, time)
  )
  rows <- slice_rows(rows, order(time %||% rows$row))
  rows <- slice_rows(rows, has_threshold(calibration, rows$group) & !rows$row %in% idle)
  if (!is.null(time)) {
    again <- take_back(tracked, rows, find_seen(tracked$seen, rows, time[rows$row], calibration))
    tracked <- again$tracked
    rows <- again$rows
  }
  margin <- margins(calibration, scored)
  warn_alarms_alone(margin[rows$row], calibration)

  calibration$tracked <- tracked
  odds <- miss_odds(fit)
  normal <- numeric(nrow(frame))
  for (group in vctrs::vec_split(rows, rows$group)$val) {
    moved <- track_group(calibration, group, odds)
    calibration <- moved$calibration
    margin[group$row] <- moved$margin
    normal[group$row] <- moved$normal
  }
  if (!is.null(time)) {
    cell <- rows$outcome + 1 + 3 * (margin[rows$row] > 0) + 6 * is.na(normal[rows$row])
    calibration$tracked$seen <- remember(tracked$seen, rows$hash, cell, time[rows$row])
  }
  fit$calibration <- rescore(calibration)
  margin <- with_threshold(margin, calibration, scored$group)
  list(predictions = margin_predictions(fit$outcome, margin, type), detector = seal_fit(fit))
}

# The outcome in each of a group's `counts`: normal, abnormal or none, for the rows that were not
# flagged and then for the alarms.
cell_outcomes <- rep(0:2, 2)

# For each group, it also has the `chances` that such rows with no outcome are normal, and the
# `least_floor` and `excess` of the core's Tracker. `high` is the share of recent normal rows over
# the calibration's highest fifth, and the rows that tell it.
new_tracking <- function(calibration) {
  groups <- length(calibration$threshold)
  list(
    step = 0.2,
    has_moved = FALSE,
    counts = rep(list(numeric(6)), groups),
    chances = rep(list(c(1, 1)), groups),
    least_floor = calibration$floor %||% rep(-Inf, groups),
    excess = numeric(groups),
    high = rep(list(c(0.2, 100)), groups)
  )
}

is_tracked <- function(calibration) {
  isTRUE(calibration$tracked$has_moved)
}

tracking_times <- function(frame, time, tracked, idle) {
  if (!is.null(tracked$seen)) {
    require_columns(frame, time, "new_data")
  }
  if (!isTRUE(time %in% names(frame))) {
    return(NULL)
  }
  times <- read_times(frame[[time]], time, "new_data")
  check_key_complete("time", time, "new_data", replace(is.na(times), idle, FALSE))
  times
}

# The cases that are missed for each one that is caught.
miss_odds <- function(fit) {
  fit$calibration$tracked <- NULL
  held_out <- fit$report$held_out
  crossed <- sample_mean(held_out$score > fit$calibration$alpha, held_out)
  rate <- min(stats::na.omit(c(matched_miss_rate(fit), crossed, 0))[1], 0.9)
  rate / (1 - rate)
}

# For each group, whether its tracked normal rows score higher or lower than its calibration rows.
has_drifted <- function(calibration) {
  if (!is_tracked(calibration)) {
    return(logical(length(calibration$threshold)))
  }
  high <- vapply(calibration$tracked$high, `[`, 0, 1)
  abs(stats::qnorm(high) - stats::qnorm(0.2)) > least_drift(calibration$size)
}

# In deviations of the scores, and more where rows of this effective `size` would show it by chance.
least_drift <- function(size) {
  pmax(0.3, 4.5 / sqrt(size))
}

# Drift can lift every row over the threshold too, but seldom so that they start right at it.
warn_alarms_alone <- function(margin, calibration) {
  near <- score_spread(blend_sample(calibration$normal)$score) / 2
  if (length(margin) >= 10 && mean(margin > 0) > 0.9 && abs(min(margin)) < near) {
    warn_tlnp(
      "alarms_alone",
      "Nearly every row of {.arg new_data} is an alarm, so the threshold rises.",
      i = "If the rows that were not flagged are left out, add them with {.code NA} as outcome."
    )
  }
}

# The `calibration` after the `rows` of one group, their `margin` when they came, and how far each
# counted as `normal`.
track_group <- function(calibration, rows, miss_odds) {
  at <- rows$group[1]
  tracked <- calibration$tracked
  part <- calibration$part %||% 1
  normal <- blend_sample(calibration$normal)
  own_rows <- sample_of(normal, (normal$group %||% at) == at)
  state <- list(
    alpha = calibration$alpha,
    step = tracked$step * score_spread(normal$score),
    above = flags_at(rows$blend, matched_cut(own_rows, 0.2)),
    recent = max(length(own_rows$score), 500),
    miss_odds = miss_odds,
    most_unusual = most_part(part) * calibration$alpha,
    threshold = calibration$threshold[at]
  )
  own <- lapply(tracked[c("least_floor", "excess", "counts", "high")], `[[`, at)
  path <- core_track(rows$blend, rows$unusual, rows$outcome, c(state, own))
  tracked$has_moved <- tracked$has_moved ||
    any(c(path$thresholds, path$threshold) != state$threshold)
  for (name in c("excess", "counts", "chances", "high")) {
    tracked[[name]][[at]] <- path[[name]]
  }
  calibration$tracked <- tracked
  calibration$threshold[at] <- path$threshold
  if (!is.null(calibration$floor)) {
    calibration$floor[at] <- path$floor
  }
  scores <- ranked_scores(rows, path$thresholds, path$floors, part)
  list(calibration = calibration, margin = scores - path$thresholds, normal = path$normal)
}
