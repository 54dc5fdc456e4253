#' Errors on labelled test rows
#'
#' @param fit A detector from [tlnp()].
#' @param new_data A data frame or matrix of target rows that played no part in the fit. If the
#'   detector has a `domain`, other domains' rows beside the target's are left out.
#' @param truth `NULL` for the outcome column of `new_data`, the name of another column, or a vector
#'   with one outcome per row.
#' @param level A number: the confidence level of the intervals.
#' @return A tibble of one row. `type1` is the share of normal rows that are flagged, and `type2`
#'   the share of abnormal rows that are missed. Each has exact binomial limits. `matched_type2` is
#'   the miss rate at a test false-alarm rate of exactly `alpha`, which is the figure to compare
#'   detectors by.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp_evaluate(tlnp(y ~ ., rows$target, rows$source), rows$test)
#' @export
tlnp_evaluate <- function(fit, new_data, truth = NULL, level = 0.95) {
  fit <- open_fit(fit)
  check_number(level, "(0, 1)")
  evaluate_scores(score_classes(fit, new_data, truth, both = FALSE), fit$calibration$alpha, level)
}

evaluate_scores <- function(scores, alpha, level) {
  rate <- function(wrong, name) {
    values <- c(mean(wrong), exact_limits(sum(wrong), length(wrong), (1 - level) / 2))
    if (length(wrong) == 0) {
      values[] <- NA_real_
    }
    stats::setNames(values, paste0(name, c("", "_lower", "_upper")))
  }
  both <- length(scores$normal) > 0 && length(scores$abnormal) > 0
  tibble::new_tibble(c(
    rate(scores$normal > 0, "type1"),
    rate(scores$abnormal <= 0, "type2"),
    list(
      matched_type2 = if (both) matched_miss(scores$normal, scores$abnormal, alpha) else NA_real_,
      alpha = alpha,
      n_normal = length(scores$normal),
      n_abnormal = length(scores$abnormal)
    )
  ))
}
