#' The miss rate at a fixed false-alarm rate, as a yardstick metric
#'
#' The share of abnormal rows that are missed when the cut on a class probability flags exactly
#' `alpha` of the normal rows. It is `matched_type2` of [tlnp_evaluate()]. Put it in
#' [yardstick::metric_set()], and change `alpha` with [yardstick::metric_tweak()].
#'
#' @param data A data frame, which may be grouped.
#' @param truth The column of true classes: a factor with two levels.
#' @param ... The column with the probability of the event level.
#' @param estimate A numeric vector: the probability of the event level.
#' @param alpha A number between 0 and 1.
#' @param abnormal `NULL` for the rarer level of `truth`, or the level to detect. It need not be the
#'   event level.
#' @param estimator `NULL` or `"binary"`.
#' @param na_rm `TRUE` or `FALSE`: whether to leave out rows with missing values.
#' @param event_level `"first"` or `"second"`: the level whose probability is given.
#' @param case_weights `NULL`, or the column (for the `_vec` form, the vector) of case weights.
#' @return A tibble with `.metric`, `.estimator` and `.estimate`, or for the `_vec` form a number.
#' @examplesIf rlang::is_installed("yardstick")
#' set.seed(1)
#' rows <- tlnp_simulate()
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' scored <- cbind(rows$test["y"], predict(fit, rows$test, type = "prob"))
#' miss_rate_at_alpha(scored, y, .pred_normal, abnormal = "abnormal")
#' @export
miss_rate_at_alpha <- structure(
  function(
    data,
    truth,
    ...,
    alpha = 0.05,
    abnormal = NULL,
    estimator = NULL,
    na_rm = TRUE,
    event_level = "first",
    case_weights = NULL
  ) {
    rlang::check_installed("yardstick")
    yardstick::prob_metric_summarizer(
      name = "miss_rate_at_alpha",
      fn = miss_rate_at_alpha_vec,
      data = data,
      truth = !!rlang::enquo(truth),
      ...,
      estimator = estimator,
      na_rm = na_rm,
      event_level = event_level,
      case_weights = !!rlang::enquo(case_weights),
      fn_options = list(alpha = alpha, abnormal = abnormal)
    )
  },
  # What yardstick::new_prob_metric() sets. Calling it would need yardstick at install time.
  direction = "minimize",
  range = c(0, 1),
  class = c("prob_metric", "metric", "function")
)

#' @rdname miss_rate_at_alpha
#' @export
miss_rate_at_alpha_vec <- function(
  truth,
  estimate,
  alpha = 0.05,
  abnormal = NULL,
  estimator = NULL,
  na_rm = TRUE,
  event_level = "first",
  case_weights = NULL
) {
  if (nlevels(truth) != 2) {
    abort_argument(truth, "truth", "a factor with two levels")
  }
  if (!is.numeric(estimate) || length(estimate) != length(truth)) {
    abort_argument(estimate, "estimate", "one probability for each row")
  }
  weights <- if (is.null(case_weights)) rep(1, length(truth)) else as.double(unclass(case_weights))
  if (length(weights) != length(truth) || any(weights < 0 | weights == Inf, na.rm = TRUE)) {
    abort_argument(case_weights, "case_weights", "a finite number of 0 or more for each row")
  }
  check_number(alpha, "(0, 1)")
  check_choice(estimator, "binary", null = TRUE)
  event <- match(check_choice(event_level, c("first", "second")), c("first", "second"))
  abnormal <- check_choice(abnormal, levels(truth), null = TRUE) %||%
    rare_class(truth, levels(truth)) %||%
    abort_tlnp("argument", "{.arg truth} has no rare level. Give {.arg abnormal}.")
  complete <- !is.na(truth) & !is.na(estimate) & !is.na(weights)
  rows <- list(
    score = if (abnormal == levels(truth)[event]) estimate else -estimate,
    weight = weights
  )
  classes <- lapply(c(FALSE, TRUE), function(class) {
    sample_of(rows, complete & weights > 0 & (truth == abnormal) == class)
  })
  if ((!check_flag(na_rm) && !all(complete)) || any(lengths(lapply(classes, `[[`, "score")) == 0)) {
    return(NA_real_)
  }
  matched_miss(classes[[1]], classes[[2]], alpha)
}
