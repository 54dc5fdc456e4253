#' Watch a detector in use
#'
#' Tests, without labels, whether new rows are still like those that the detector was built on. If
#' they are not, neither the guarantee nor the stated miss rate holds.
#'
#' It tests the flagged share, in both directions, as a dead sensor makes it fall; the distribution
#' of the scores; and each column's missing share and distribution, which it reports as stuck where
#' nearly all rows have one value. The first two are set against the calibration rows, and the
#' columns against summaries of the target's training rows. [tlnp_recalibrate()] on new rows
#' replaces both with those rows.
#'
#' @section How evidence adds up:
#' It tests each period, and the latest 16, 32, 64, ... rows as the stream goes on. Rows follow the
#' fit's clock if it has one and `new_data` has that column, and then the periods only say when
#' you are told. Otherwise the rows of one period have no order, and are tested together. A warning
#' lasts until later rows are clearly like the reference again. A period's result does not depend on
#' later ones.
#'
#' The share of abnormal rows in the stream is not known. So the flags and scores are also set
#' against the stream's own earlier rows, which shows a rise that a higher `prevalence` would
#' explain.
#'
#' @section False warnings:
#' If nothing changes, the chance of any warning in the whole stream is at most `false_warning`,
#' however long it runs. The first `n` rows may use the part `n / (n + m)` of that chance, for `m`
#' calibration rows or at least 1,000. So give all rows since the fit in each call.
#'
#' Each test compares two shares by their likelihood ratio, and allows for the error of both. Rows
#' count as their effective number: by their weights, by the fit's units, by how many more rows
#' their subjects or spans of time have than the fit's, and by the differences among 20 runs of
#' them. The bound is approximate, and checked by simulation. Dependent rows show less, and a
#' seasonal column shows little within one season, so fit on whole years and name `time`. A drift
#' that the fit's rows did not have is a change.
#'
#' Cut a stream of subjects by when they came, and not by their own time, such as the hour of a
#' stay.
#'
#' Clocks are tested for gaps only, and matrix columns not at all. A detector with `delta = NULL`
#' has only its columns tested, and one saved by tlnp 0.1.0 only its flags and scores, until it is
#' recalibrated on new rows.
#'
#' @param fit A detector from [tlnp()].
#' @param new_data A data frame or matrix with the predictors. An outcome column is not read.
#' @param period A string naming the column of each row's period, or `NULL` for one period. Numbers,
#'   dates, factors and text that starts with a year are sorted. Other text keeps its order.
#' @param false_warning A number: the highest chance of any false warning.
#' @param prevalence `NULL`, or one or two numbers: the range of the share of abnormal rows that is
#'   no change. The default is any steady share up to 20%, or up to the target's if that is
#'   higher. A narrower range shows more from the first period on.
#' @param weights As in [tlnp()], for `new_data`. `NULL` takes the detector's column if it is there.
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
tlnp_monitor <- function(
  fit,
  new_data,
  period = NULL,
  false_warning = 0.05,
  prevalence = NULL,
  weights = NULL
) {
  fit <- open_fit(fit)
  frame <- as_frame(new_data, "new_data")
  require_columns(new_data, predictor_names(fit$schema), "new_data", schema_width(fit$schema))
  keyed <- read_keys(frame, key_arguments(new_data, environment()), fit$keys)
  keyed$data <- slice_rows(keyed$data, setdiff(seq_len(nrow(frame)), blank_rows(frame)))
  check_string(period, null = TRUE)
  check_number(false_warning, "(0, 0.5]")
  check_number(prevalence, "[0, 1]", null = TRUE, size = min(max(length(prevalence), 1), 2))
  if (!has_guarantee(fit$calibration) && is.null(fit$reference$columns)) {
    abort_tlnp(
      "argument",
      "This detector holds nothing to compare new rows with.",
      i = "Give fresh rows to {.fn tlnp_recalibrate}."
    )
  }
  scored <- score_new_data(fit, keyed$data)
  stream <- read_stream(keyed$data, period, keyed$keys, fit)
  labelled <- target_prevalence(fit)
  stream$prevalence <- range(prevalence %||% c(0, max(labelled, monitor_constants$prevalence)))
  # In a series, cases have their seasons.
  stream$slack <- if (is.null(prevalence)) labelled * !is.null(fit$units$rows)
  chances <- lapply(monitor_constants$parts, `*`, false_warning)

  margin <- margins(fit$calibration, scored)
  watched <- setdiff(intersect(names(fit$reference$columns), names(keyed$data)), period)
  summaries <- fit$reference$columns[watched]
  of_scores <- if (has_guarantee(fit$calibration)) {
    list(
      watch_flags(fit, margin, stream, chances$flags),
      watch_scores(fit, scored$blend, stream, chances$scores)
    )
  }
  of_columns <- Map(
    watch_column,
    summaries,
    reference_columns(fit$schema, keyed$data, watched)[watched],
    MoreArgs = list(stream = stream, chance = chances$columns / length(summaries))
  )
  found <- with_core_errors(core_watch(stream, c(of_scores, of_columns), new_runtime(fit$threads)))
  flags <- flag_findings(margin, stream, if (!is.null(of_scores)) found[[1]])
  scores <- if (!is.null(of_scores)) warns_of(found[[2]], "distribution")
  changes <- stats::setNames(
    Map(column_change, utils::tail(found, length(watched)), summaries),
    watched
  )
  new_monitor(stream, flags, scores, changes, false_warning)
}

monitor_constants <- list(
  # The parts of the chance of a false warning.
  parts = list(flags = 0.4, scores = 0.2, columns = 0.4),
  # Cases are labelled as they come to hand, so a stream may hold this share whatever the fit had.
  prevalence = 0.2
)

# The flagged `share` of each period, its `lower` and `upper` limits, and its `change` or NA.
flag_findings <- function(margin, stream, found) {
  period <- rep(seq_along(stream$rows), stream$rows)
  totals <- rowsum(stream$weights * cbind(margin[stream$arrangement] > 0, 1), period)
  share <- unname(totals[, 1] / totals[, 2])
  found <- found %||% list(side = 0 * share, lower = NA * share, upper = NA * share)
  change <- c("flagged share fell", NA, "flagged share rose")[found$side[seq_along(share)] + 2]
  c(list(share = share, change = change), found[c("lower", "upper")])
}

target_prevalence <- function(fit) {
  fit$reference$prevalence %||% fit$probability$prevalence %||% 0
}

# `changes` has, for each column, what changed in each period or NA.
new_monitor <- function(stream, flags, scores, changes, false_warning) {
  turns <- seq_along(stream$rows)
  names <- as.character(names(changes))
  changes <- matrix(as.character(unlist(changes)), length(turns))
  columns <- lapply(turns, function(turn) names[!is.na(changes[turn, ])])
  reason_in <- function(turn) {
    named <- sprintf("%s: %s", columns[[turn]], changes[turn, !is.na(changes[turn, ])])
    others <- c(flags$change[turn], if (isTRUE(scores[turn])) "scores changed")
    paste(c(named, others[!is.na(others)]), collapse = "; ")
  }
  reason <- vapply(turns, reason_in, "")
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
