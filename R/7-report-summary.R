#' Describe a detector
#'
#' `print()` says what a detector flags and what is guaranteed. `summary()` adds how the rows were
#' read, the miss rate to expect, and what each source contributed.
#'
#' The miss rate comes from cross-fitting: each abnormal target row is scored by models, and in a
#' blend by weights, that never saw it. The interval is the exact binomial one, widened for the
#' uncertainty in the threshold's false-alarm rate. For the other methods it is that of the chosen
#' weights, and does not allow for their choice. It needs five abnormal target rows.
#'
#' A source helped if the blend with that source alone misses fewer of those rows than the blend
#' with no source, by a paired interval.
#'
#' @param object,x A detector from [tlnp()], or its summary.
#' @param level A number: the confidence level of the intervals.
#' @param ... Must be empty.
#' @return `summary()` returns a list of class `summary.tlnp`, with
#'   * `miss_rate` and `miss_rate_without_source`: an `estimate` with its `lower` and `upper` limit,
#'     or `NA` where there is none;
#'   * `sources`: a tibble of each `source`, its rows, its `weight` in the abnormal class, the
#'     `gain` in miss rate from it with limits, and a `verdict`;
#'   * `models`: a tibble of each model's weight;
#'   * `ignored`: the reason for each column that is not used.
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
  structure(
    list(
      fit = object,
      level = level,
      miss_rate = miss_rate_interval(fit, report$held_out$p_values, level),
      miss_rate_without_source = miss_rate_interval(fit, report$own$by_source[[1]], level),
      sources = source_table(fit, level),
      models = model_table(describe_trainings(report)),
      ignored = report$ignored
    ),
    class = "summary.tlnp"
  )
}

fewest_rows_to_estimate <- 5

miss_rate_interval <- function(fit, p_values, level) {
  if (length(p_values) < fewest_rows_to_estimate) {
    return(c(estimate = NA_real_, lower = NA_real_, upper = NA_real_))
  }
  # Both the calibration rows and the held-out normal rows place the level with some error.
  rate <- held_out_level(fit$calibration)
  rows <- c(length(fit$calibration$scores), fit$report$trained$target$normal)
  rates <- exact_limits(rate / sum(1 / rows), 1 / sum(1 / rows), (1 - level) / 2)
  estimate <- mean(p_values > rate)
  moved <- c(mean(p_values > rates$upper), mean(p_values > rates$lower)) - estimate
  limits <- exact_limits(sum(p_values > rate), length(p_values), (1 - level) / 2)
  margins <- sqrt((unlist(limits, use.names = FALSE) - estimate)^2 + moved^2)
  c(
    estimate = estimate,
    lower = max(estimate - margins[1], 0),
    upper = min(estimate + margins[2], 1)
  )
}

source_table <- function(fit, level) {
  report <- fit$report
  names <- report$given$source
  gains <- vapply(seq_along(names), source_gain, numeric(3), fit = fit, level = level)
  verdict <- ifelse(gains[2, ] > 0, "helped", ifelse(gains[3, ] < 0, "harmed", "cannot tell"))
  tibble::tibble(
    source = names,
    normal = as.double(report$given$normal),
    abnormal = as.double(report$given$abnormal),
    weight = report$own$source_weights,
    gain = gains[1, ],
    gain_lower = gains[2, ],
    gain_upper = gains[3, ],
    verdict = as.character(ifelse(is.na(verdict), "not estimated", verdict))
  )
}

source_gain <- function(source, fit, level) {
  by_source <- fit$report$own$by_source
  if (length(by_source[[1]]) < fewest_rows_to_estimate) {
    return(rep(NA_real_, 3))
  }
  rate <- held_out_level(fit$calibration)
  unname(paired_interval((by_source[[1]] > rate) - (by_source[[source + 1]] > rate), level))
}

model_table <- function(described) {
  totals <- sort(tapply(described$weight, described$family, sum), decreasing = TRUE)
  tibble::tibble(model = names(totals), weight = as.vector(totals))[totals > 0, ]
}
