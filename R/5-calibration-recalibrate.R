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
  detector <- check_fit(fit)$detector
  alpha <- check_number(alpha, "(0, 1)", null = TRUE) %||% detector$alpha
  delta <- check_number(delta, "(0, 1)", null = TRUE) %||% detector$delta
  fit$call$alpha <- alpha
  if (is.null(new_data)) {
    if (!is.null(delta) && is.null(detector$delta)) {
      abort_tlnp(
        c(
          "This detector was fitted with {.code delta = NULL}, so it has no held-out rows.",
          i = "For a guarantee, give fresh normal rows as {.arg new_data}."
        ),
        "argument"
      )
    }
    if (!is.null(delta)) {
      check_calibration_size(length(detector$normal_scores), alpha, delta)
      fit$call$delta <- delta
    }
    return(new_tlnp(fit, calibrate(detector, detector$normal_scores, alpha, delta)))
  }
  fit$call$delta <- delta <- delta %||% 0.05
  rows <- seq_len(nrow(check_table(new_data, "new_data")))
  rows <- if (detector$outcome %in% column_names(new_data)) {
    which(!read_truth(fit, new_data, NULL))
  } else {
    setdiff(rows, beside_target(fit$domain, new_data))
  }
  check_calibration_size(length(rows), alpha, delta)
  scored <- score_rows(fit, new_data, rows, "new_data")
  check_unseen_rows(scored$scores, fit$report$normal_scores, "new_data")
  calibrate_on(fit, scored, alpha, delta)
}
