#' Flag and score new rows
#'
#' @param object A detector from [tlnp()].
#' @param new_data,newdata A data frame or matrix with the predictors, matched by name. Give either.
#' @param type A string.
#'   * `"class"`: `.pred_class`, a factor with the outcome's two values.
#'   * `"score"`: `.pred_score`. Higher is more abnormal, and rows above 0 are flagged.
#'   * `"p_value"`: `.pred_p_value`, the share of calibration rows that score at least as high,
#'     counting the row itself. [stats::p.adjust()] turns these into false-discovery control. With
#'     `by` it is the share within the row's group. With units or weights it is approximate, and
#'     never under 1 / (effective rows + 1); rows of one unit then err together, so adjust with
#'     `"BY"`. With `delta = NULL` the training rows stand in, and the p-values are too small.
#'   * `"prob"`: `.pred_<value>` for both values, from where the target's held-out cases fall
#'     among its normal rows. They level off past the highest normal rows, and ignore the one-class
#'     score. Flags follow the threshold, not a probability of one half. If the scores have drifted,
#'     as [tlnp_recalibrate()] or [tlnp_track()] saw, they are an error until the detector is
#'     recalibrated on rows with five cases.
#' @param prevalence For `"prob"`, `NULL` or a number: the share of abnormal rows where the detector
#'   is used. The default is their share in the target, or in the rows that recalibrated. Give it
#'   if the cases were collected apart from the normal rows.
#' @param threads `NULL` for the fit's number of threads, or a whole number.
#' @param ... Must be empty.
#' @return A tibble with one row for each row of `new_data`, in the same order. A row whose group
#'   of `by` has no threshold gets `NA` for its class, score and p-value, with a warning.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' predict(fit, rows$test)
#' predict(fit, rows$test, type = "prob", prevalence = 0.2)
#'
#' # Flag rows so that about a tenth of the flags are false
#' p <- predict(fit, rows$test, type = "p_value")$.pred_p_value
#' table(flagged = p.adjust(p, "BH") <= 0.1, rows$test$y)
#' @export
predict.tlnp <- function(
  object,
  new_data,
  type = "class",
  ...,
  prevalence = NULL,
  threads = NULL,
  newdata
) {
  check_no_dots(...)
  fit <- open_fit(object)
  check_choice(type, c("class", "score", "p_value", "prob"))
  check_number(prevalence, "(0, 1)", null = TRUE)
  check_count(threads, "[1, 1024]", null = TRUE)
  if (!is.null(prevalence) && type != "prob") {
    abort_tlnp("argument", "{.arg prevalence} applies to {.code type = \"prob\"} only.")
  }
  scored <- score_new_data(fit, either_data(new_data, newdata), threads %||% fit$threads)
  predictions(fit, scored, type, prevalence)
}

either_data <- function(new_data, newdata) {
  if (missing(newdata)) {
    return(check_table(new_data, "new_data"))
  }
  if (!missing(new_data)) {
    abort_tlnp("argument", "Give {.arg new_data} or {.arg newdata}, not both.")
  }
  newdata
}

predictions <- function(fit, scored, type, prevalence = NULL) {
  stated <- function(values) with_threshold(values, fit$calibration, scored$group)
  switch(
    type,
    p_value = new_predictions(list(.pred_p_value = stated(p_values(fit$calibration, scored)))),
    prob = {
      log_odds <- abnormal_log_odds(fit, scored$blend, prevalence)
      levels <- fit$outcome$levels
      signs <- ifelse(levels == fit$outcome$abnormal, 1, -1)
      names(signs) <- paste0(".pred_", levels)
      new_predictions(lapply(signs, function(sign) stats::plogis(sign * log_odds)))
    },
    margin_predictions(fit$outcome, stated(margins(fit$calibration, scored)), type)
  )
}

margin_predictions <- function(outcome, margin, type) {
  if (type == "score") {
    return(new_predictions(list(.pred_score = margin)))
  }
  abnormal <- match(outcome$abnormal, outcome$levels)
  codes <- c(3L - abnormal, abnormal)[(margin > 0) + 1L]
  new_predictions(list(
    .pred_class = `attributes<-`(codes, list(levels = outcome$levels, class = "factor"))
  ))
}

# tibble's own constructor takes longer than scoring a row does.
new_predictions <- function(columns) {
  vctrs::new_data_frame(columns, class = c("tbl_df", "tbl"))
}
