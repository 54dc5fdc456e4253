#' Errors on labelled test rows
#'
#' @param fit A detector from [tlnp()].
#' @param new_data A data frame or matrix of target rows that played no part in the fit:
#'   rows that trained get a warning. If the
#'   detector has a `domain`, other domains' rows beside the target's are left out.
#' @param truth `NULL` for the outcome column of `new_data`, the name of another column, or a vector
#'   with one outcome per row.
#' @param level A number: the confidence level of the intervals.
#' @param by `NULL`, or the names of columns: the errors are given for each of their groups.
#' @param cluster,time,weights As in [tlnp()], for `new_data`. `NULL` takes the detector's
#'   columns, named or noticed, if `new_data` has them. Otherwise units are looked for, as in a fit.
#' @return A tibble of one row, or one for each group. `type1` is the share of normal rows that are
#'   flagged, and `type2` the share of abnormal rows that are missed. Each has binomial limits,
#'   which are exact for independent rows of equal weight, and otherwise those of the rows'
#'   effective number. `matched_type2` is
#'   the miss rate at a test false-alarm rate of exactly `alpha`, which is the figure to compare
#'   detectors by.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp_evaluate(tlnp(y ~ ., rows$target, rows$source), rows$test)
#' @export
tlnp_evaluate <- function(
  fit,
  new_data,
  truth = NULL,
  level = 0.95,
  by = NULL,
  cluster = NULL,
  time = NULL,
  weights = NULL
) {
  fit <- open_fit(fit)
  check_number(level, "(0, 1)")
  rows <- read_test_rows(fit, new_data, truth, key_arguments(new_data, environment()))
  table <- score_test_rows(fit, new_data, rows)
  evaluate <- function(table) {
    evaluate_scores(by_class(table, both = FALSE), fit$calibration$alpha, level)
  }
  if (is.null(rows$groups)) {
    return(evaluate(table))
  }
  errors <- lapply(split(seq_len(nrow(table)), table$group), function(group) {
    evaluate(slice_rows(table, group))
  })
  first <- table$row[match(seq_along(errors), table$group)]
  groups <- tibble::new_tibble(slice_rows(rows$frames[[1]][rows$keys$by], first))
  slice_rows(
    vctrs::vec_cbind(groups, vctrs::vec_rbind(!!!unname(errors))),
    vctrs::vec_order(groups)
  )
}

evaluate_scores <- function(scores, alpha, level) {
  rate <- function(wrong, sample, name) {
    stats::setNames(
      as.list(rate_interval(wrong, sample, (1 - level) / 2)),
      paste0(name, c("", "_lower", "_upper"))
    )
  }
  both <- length(scores$normal$score) > 0 && length(scores$abnormal$score) > 0
  tibble::new_tibble(c(
    rate(scores$normal$score > 0, scores$normal, "type1"),
    rate(scores$abnormal$score <= 0, negated(scores$abnormal), "type2"),
    list(
      matched_type2 = if (both) matched_miss(scores$normal, scores$abnormal, alpha) else NA_real_,
      alpha = alpha,
      n_normal = length(scores$normal$score),
      n_abnormal = length(scores$abnormal$score)
    )
  ))
}
