#' Describe a detector
#'
#' `print()` says what a detector flags and what is guaranteed. `summary()` adds how the rows were
#' read, the miss rate to expect, and what each source contributed.
#'
#' The miss rate comes from cross-fitting: each abnormal target row is scored by models, and in a
#' blend by weights, that never saw it. Abnormal rows in units that calibrate are
#' scored by the detector itself. The interval is the binomial one at the rows' effective number,
#' widened for the uncertainty in the threshold's false-alarm rate.
#' For the other methods it is that of the chosen
#' weights, and does not allow for their choice. It needs five abnormal target rows. After
#' [tlnp_recalibrate()] on new rows, it comes from the abnormal ones among those.
#'
#' A source helped if the blend with that source alone misses fewer of those rows than the blend
#' with no source, by a paired interval. Its gain is that fall in the miss rate, so a positive gain
#' is good. The verdict on the sources together compares the whole blend in the same way, and the
#' miss rate with no source is the blend's plus that gain. The single sources' intervals hold all at
#' once, so among fifty that do nothing, a verdict is as rare as for one.
#'
#' @param object,x A detector from [tlnp()], or its summary.
#' @param level A number: the confidence level of the intervals.
#' @param ... Must be empty.
#' @return `summary()` returns a list of class `summary.tlnp`, with
#'   * `miss_rate` and `miss_rate_without_source`: an `estimate` with its `lower` and `upper` limit,
#'     or `NA` where there is none;
#'   * `miss_rate_at_alpha`: the estimate if exactly `alpha` of the normal rows were flagged. The
#'     rest of `miss_rate` is the guarantee's price, which is printed from 5 points;
#'   * `sources`: a tibble of each `source`, its rows, its `weight` in the abnormal class, the
#'     `gain` from it with limits, and a `verdict`, heaviest first;
#'   * `together`: one such row for all sources;
#'   * `models`: a tibble of each model's weight;
#'   * `one_class`: the `part` of `alpha` that the one-class score was given, and the share of the
#'     calibration rows that it alone has `flagged`, or `NULL`;
#'   * `ignored`: the reason for each column that is not used;
#'   * `giveaways`: the columns that alone all but separate the classes, as a leak of the outcome
#'     does.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' summary(tlnp(y ~ ., rows$target, rows$source))
#' @export
summary.tlnp <- function(object, ..., level = 0.95) {
  check_no_dots(...)
  fit <- open_fit(object)
  report <- fit$report
  check_number(level, "(0, 1)")
  miss_rate <- miss_rate_interval(fit, report$held_out$score, level, fit$calibration$abnormal)
  structure(
    list(
      fit = object,
      level = level,
      miss_rate = miss_rate,
      miss_rate_without_source = miss_rate_without_source(fit, miss_rate, level),
      miss_rate_at_alpha = matched_miss_rate(fit),
      sources = source_table(fit, level),
      together = together_table(fit, level),
      models = model_table(describe_trainings(report)),
      one_class = one_class_shares(fit$calibration),
      ignored = report$ignored,
      giveaways = as.character(report$giveaways)
    ),
    class = "summary.tlnp"
  )
}

source_table <- function(fit, level) {
  given <- fit$report$given
  own <- fit$report$own
  each_level <- 1 - (1 - level) / max(nrow(given), 1)
  table <- gain_table(
    given,
    own$source_weights,
    own$by_source[-1][seq_len(nrow(given))],
    fit,
    each_level
  )
  slice_rows(table, order(-table$weight))
}

together_table <- function(fit, level) {
  given <- fit$report$given
  all <- list(source = "(all sources)", normal = sum(given$normal), abnormal = sum(given$abnormal))
  weight <- sum(fit$report$own$source_weights)
  slice_rows(gain_table(all, weight, list(fit$report$held_out$score), fit, level), nrow(given) > 0)
}

# `p_values` has the held-out ones of the blend with each of the `given` sources.
gain_table <- function(given, weights, p_values, fit, level) {
  gains <- vapply(
    p_values %||% rep(list(NULL), length(weights)),
    source_gain,
    numeric(3),
    fit,
    level
  )
  verdict <- ifelse(gains[2, ] > 0, "helped", ifelse(gains[3, ] < 0, "harmed", "cannot tell"))
  tibble::tibble(
    source = given$source,
    normal = as.double(given$normal),
    abnormal = as.double(given$abnormal),
    weight = weights,
    gain = gains[1, ],
    gain_lower = gains[2, ],
    gain_upper = gains[3, ],
    verdict = as.character(ifelse(is.na(verdict), "not estimated", verdict))
  )
}

model_table <- function(described) {
  totals <- sort(tapply(described$weight, described$family, sum), decreasing = TRUE)
  tibble::tibble(model = names(totals), weight = as.vector(totals))[totals > 0, ]
}
