#' Move the threshold without retraining
#'
#' Sets a new level from the stored calibration scores, or sets the threshold on fresh normal rows,
#' which is the remedy for drift. Choose the level from your needs: one picked by looking at the
#' calibration scores has no guarantee.
#'
#' @param fit A detector from [tlnp()].
#' @param alpha,delta Numbers as in [tlnp()], or `NULL` to keep the detector's. A detector fitted
#'   with `delta = NULL` gains a guarantee from `new_data`, by default with `delta = 0.05`.
#' @param new_data `NULL`, or a data frame or matrix of rows that played no part in training. If it
#'   has the outcome column, only its normal rows are used. Otherwise all must be normal.
#' @return The detector with its new threshold and p-values.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' tlnp_recalibrate(fit, alpha = 0.01)
#' tlnp_recalibrate(fit, new_data = tlnp_simulate()$target)
#' @export
tlnp_recalibrate <- function(fit, alpha = NULL, delta = NULL, new_data = NULL) {
  fit <- open_fit(fit)
  alpha <- check_number(alpha, "(0, 1)", null = TRUE) %||% fit$calibration$alpha
  delta <- check_number(delta, "(0, 1)", null = TRUE) %||% fit$calibration$delta
  fit$calibration <- if (is.null(new_data)) {
    move_level(fit$calibration, alpha, delta)
  } else {
    calibrate_afresh(fit, check_table(new_data, "new_data"), alpha, delta %||% 0.05)
  }
  fit$call$alpha <- alpha
  if (has_guarantee(fit$calibration)) {
    fit$call$delta <- fit$calibration$delta
  }
  seal_fit(fit)
}

calibrate_afresh <- function(fit, new_data, alpha, delta) {
  rows <- if (has_outcome(fit, new_data)) {
    which(!read_truth(fit, new_data, NULL))
  } else {
    setdiff(seq_len(nrow(new_data)), beside_target(fit$keys, new_data))
  }
  scored <- score_rows(fit, new_data, rows, "new_data")
  check_unseen_rows(scored$scores, fit$report$normal_scores, "new_data")
  new_calibration(scored$scores, "fresh", alpha, delta, labels = scored$unseen)
}
