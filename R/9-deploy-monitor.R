#' Watch a detector in use
#'
#' Tests, period by period and without labels, whether new rows are still like those that the
#' detector was built on. If they are not, neither the guarantee nor the stated miss rate holds.
#'
#' It tests the flagged share, in both directions, as a dead sensor makes it fall; the distribution
#' of the scores; and each column's missing share and distribution, which it reports as stuck where
#' most values repeat the row before. The first two are set against the calibration rows, and the
#' columns against summaries of the target's training rows. [tlnp_recalibrate()] on new rows
#' replaces both with those rows.
#'
#' @section False warnings:
#' If nothing changes, the chance of any warning in the whole stream is at most `false_warning`,
#' however long it runs. Period `t` may use the part `6 / ((t + 5) (t + 6))` of that chance, which
#' its tests share. So give all periods since the fit in each call. A period's result does not
#' depend on later ones.
#'
#' Each test compares two shares by their likelihood ratio, and allows for the error of both. Rows
#' count as their effective number, by the larger of two measures of dependence: that of the fit's
#' units, and that of 20 runs of the period's rows, in the order of the fit's subjects and clock
#' where `new_data` has them. The bound is approximate, and checked by simulation. Dependent
#' rows show less, and a seasonal column shows little within one season, so fit on whole years and
#' name `time`. A drift that the fit's rows did not have is a change.
#'
#' Clocks are tested for gaps only, and matrix columns not at all. A detector with `delta = NULL`
#' has only its columns tested, and one saved by tlnp 0.1.0 only its flags and scores, until it is
#' recalibrated on new rows.
#'
#' @param fit A detector from [tlnp()].
#' @param new_data A data frame or matrix with the predictors. An outcome column is not read,
#'   and of weights only hardhat's frequencies.
#' @param period A string naming the column of each row's period, or `NULL` for one period. Numbers,
#'   dates, factors and text that starts with a year are sorted. Other text keeps its order.
#' @param false_warning A number: the highest chance of any false warning.
#' @param prevalence `NULL`, or one or two numbers: the range of the share of abnormal rows that is
#'   no change. The default is from 0 to their share in the target. A narrower range shows more.
#' @param object,x A result of `tlnp_monitor()`.
#' @param ... Must be empty.
#' @return A tibble of class `tlnp_monitor`, with a row for each period: its rows `n`; the share
#'   `flagged`, and the limits `flagged_lower` and `flagged_upper` past which that alone warns; a
#'   logical `alarm`; its `reason` as text; and in the list `columns`, the names of the columns that
#'   changed.
#' @seealso `vignette("deployment")`, and [tlnp_track()] to follow a drift.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 4, target_mean = 1)
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' stream <- transform(rows$test[1:1800, ], month = rep(1:6, each = 300))
#' stream$x2[stream$month >= 5] <- NA
#' watched <- tlnp_monitor(fit, stream, period = "month")
#' watched
#' plot(watched)
#' @order 1
#' @export
tlnp_monitor <- function(fit, new_data, period = NULL, false_warning = 0.05, prevalence = NULL) {
  fit <- open_fit(fit)
  frame <- as_frame(new_data, "new_data")
  counts <- case_weights_column(frame, "new_data")
  if (has_frequencies(frame, list(weights = counts))) {
    rows <- rep(seq_len(nrow(frame)), repetitions(read_weights(frame, counts, "new_data")))
    # Counted rows have no order.
    frame <- new_data <- slice_rows(frame, rows[order_in_time(numeric(length(rows)))])
  }
  check_string(period, null = TRUE)
  check_number(false_warning, "(0, 0.5]")
  check_number(prevalence, "[0, 1]", null = TRUE, size = min(max(length(prevalence), 1), 2))
  if (!has_guarantee(fit$calibration) && is.null(fit$reference$columns)) {
    abort_tlnp(
      c(
        "This detector holds nothing to compare new rows with.",
        i = "Give fresh rows to {.fn tlnp_recalibrate}."
      ),
      "argument"
    )
  }
  scored <- score_new_data(fit, new_data)
  stream <- read_stream(frame, period, fit$keys, fit$units)
  stream$prevalence <- range(prevalence %||% c(0, target_prevalence(fit)))
  turn <- seq_along(stream$rows)
  tails <- lapply(monitor_constants$parts, `*`, false_warning * 6 / ((turn + 5) * (turn + 6)))

  flags <- check_flags(fit, margins(fit$calibration, scored), stream, tails$flags)
  scores <- check_scores(fit, scored$score, stream, tails$scores)
  summaries <- fit$reference$columns[setdiff(names(fit$reference$columns), period)]
  changes <- Map(
    check_column,
    summaries,
    .subset(frame, names(summaries)),
    names(summaries),
    MoreArgs = list(stream = stream, tail = tails$columns / length(summaries))
  )
  new_monitor(stream, flags, scores, changes, false_warning)
}

monitor_constants <- list(
  # The parts of the chance of a false warning.
  parts = list(flags = 0.7, scores = 0.1, columns = 0.2),
  # The flags are also added up over this many latest periods, so that a slight change shows in
  # time.
  windows = c(1, 2, 4),
  window_parts = c(0.2, 0.65, 0.15),
  # A rise gets this part, as a dead sensor's fall is plain and shows in its column too.
  rising = 0.85,
  # A period is cut into this many runs. Their differences show dependence if they inflate a
  # variance `noticed` times. Runs are short, so it is then taken as `margin` times what they show.
  runs = 20,
  noticed = 2,
  margin = 1.5
)

target_prevalence <- function(fit) {
  fit$reference$prevalence %||% fit$detector$probability$prevalence %||% 0
}

# The `periods`, the `rows` of each, and the `arrangement` of all rows in order, with the `run` of
# each among all periods' runs.
read_stream <- function(frame, name, keys, units) {
  require_columns(frame, name, "new_data")
  if (nrow(frame) == 0) {
    abort_tlnp("{.arg new_data} has no rows. Give the rows to test.", "argument")
  }
  values <- if (is.null(name)) rep(1L, nrow(frame)) else plain_column(frame[[name]])
  if (!is_summarised(values) || anyNA(values)) {
    abort_key(
      "period",
      name,
      "new_data",
      "must have one value in every row.",
      "Fill it in, or drop those rows."
    )
  }
  periods <- vctrs::vec_unique(values)
  if (
    !is.character(periods) ||
      all(
        grepl("^[0-9]{4}[^0-9]?[QW]?[0-9]{0,2}(-[0-9]{2})?$", periods, useBytes = TRUE) &
          nchar(periods, "bytes") == nchar(periods[1], "bytes")
      )
  ) {
    periods <- vctrs::vec_sort(periods)
  }
  period <- vctrs::vec_match(values, periods)
  within <- c(
    lapply(
      .subset(frame, intersect(units$subject %||% keys$cluster, names(frame))),
      vctrs::vec_group_id
    ),
    lapply(intersect(keys$time %||% units$clock, names(frame)), function(time) {
      clock_values(frame[[time]], time, "new_data", keys)
    })
  )
  rows <- tabulate(period)
  runs <- monitor_constants$runs
  list(
    periods = stats::setNames(list(periods), name %||% "period"),
    rows = rows,
    arrangement = do.call(order, c(list(period), unname(within))),
    run = as.integer(
      rep(runs * (seq_along(rows) - 1), rows) + ceiling(sequence(rows) * runs / rep(rows, rows))
    ),
    independent = isFALSE(keys$cluster) && is.null(keys$time)
  )
}

# `changes` has, for each column, what changed in each period or NA.
new_monitor <- function(stream, flags, scores, changes, false_warning) {
  turns <- seq_along(stream$rows)
  changes <- matrix(
    as.character(unlist(changes)),
    length(turns),
    dimnames = list(NULL, names(changes))
  )
  columns <- lapply(turns, function(turn) as.character(colnames(changes))[!is.na(changes[turn, ])])
  reason <- vapply(
    turns,
    function(turn) {
      named <- sprintf("%s: %s", columns[[turn]], changes[turn, !is.na(changes[turn, ])])
      paste(
        c(
          named,
          flags$change[turn][!is.na(flags$change[turn])],
          if (scores[turn]) "scores changed"
        ),
        collapse = "; "
      )
    },
    ""
  )
  result <- list(
    n = stream$rows,
    flagged = flags$share,
    flagged_lower = flags$lower,
    flagged_upper = flags$upper,
    alarm = nzchar(reason),
    reason = reason,
    columns = columns
  )
  if (names(stream$periods) %in% names(result)) {
    names(stream$periods) <- "period"
  }
  tibble::new_tibble(
    c(stream$periods, result),
    class = "tlnp_monitor",
    false_warning = false_warning
  )
}

#' @export
print.tlnp_monitor <- function(x, ...) {
  if (!is.null(attr(x, "false_warning"))) {
    write_paragraphs(sprintf(
      "If nothing changes, the chance of any alarm over the whole stream is at most %s.",
      percent(attr(x, "false_warning"))
    ))
  }
  NextMethod()
}
