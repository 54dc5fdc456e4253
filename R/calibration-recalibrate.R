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
#'   has the outcome column, its normal rows set the threshold. Otherwise all must be normal.
#'   The miss rate is then estimated from its abnormal rows, or not at all: the fit's own estimate
#'   does not hold after drift. Five of them also set the probabilities anew.
#' @param cluster,time,by,weights As in [tlnp()], for `new_data`. `NULL` takes the detector's,
#'   named or noticed, so `new_data` must have those columns. Blocks of time are no shorter than the
#'   fit's memory needs, and calibration needs 15.
#' @inheritParams tlnp_evaluate
#' @return The detector with its new threshold and p-values. With `new_data`, [tlnp_monitor()] then
#'   compares with those rows.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' tlnp_recalibrate(fit, alpha = 0.01)
#' tlnp_recalibrate(fit, new_data = tlnp_simulate()$target)
#' @export
tlnp_recalibrate <- function(
  fit,
  alpha = NULL,
  delta = NULL,
  new_data = NULL,
  cluster = NULL,
  time = NULL,
  by = NULL,
  weights = NULL,
  truth = NULL
) {
  fit <- open_fit(fit)
  old <- fit$calibration
  alpha <- check_number(alpha, "(0, 1)", null = TRUE) %||% old$alpha
  delta <- check_number(delta, "(0, 1)", null = TRUE) %||% old$delta
  given <- key_arguments(new_data, environment())
  if (!is.null(new_data)) {
    given$by <- fit$keys$by <- given$by %||% fit$keys$by
    classes <- fresh_classes(fit, check_table(new_data, "new_data"), truth)
    rows <- read_new_rows(fit, new_data, classes, given)
    check_unit_columns(fit, rows)
    check_fresh(fit, new_data, rows$table)
    scored <- score_table(fit, rows, TRUE)
    fit$calibration <- calibrate_on(fit, scored, rows, "fresh", alpha, delta %||% 0.05)
    prevalence <- if (any(rows$table$abnormal)) {
      abnormal_share(rows$table)
    } else {
      target_prevalence(fit)
    }
    fit$reference <- new_reference(fit$schema, rows, rows$table, prevalence)
    fit$probability <- recalibrated_probability(fit, old)
  } else if (length(c(unlist(given), truth)) > 0) {
    abort_tlnp(
      "argument",
      "{.arg cluster}, {.arg time}, {.arg by}, {.arg weights} and {.arg truth} need {.arg
       new_data}."
    )
  } else if (alpha != old$alpha || !identical(delta, old$delta)) {
    if (any(has_drifted(old))) {
      abort_tlnp(
        "argument",
        "Tracking has shown that the calibration rows are out of date.",
        i = "Give recent rows as {.arg new_data}."
      )
    }
    fit$calibration <- set_thresholds(old, alpha, delta)
  }
  fit$call$alpha <- alpha
  if (has_guarantee(fit$calibration)) {
    fit$call$delta <- fit$calibration$delta
  }
  seal_fit(fit)
}

fresh_classes <- function(fit, new_data, truth) {
  domain <- fit$keys$domain
  if (
    isTRUE(domain %in% column_names(new_data)) &&
      !any(is_target(table_column(new_data, domain), fit$keys))
  ) {
    abort_tlnp(
      "argument",
      "No row of {.arg new_data} is from the target, {.val {fit$keys$target}}.",
      i = "Give the target's rows. To move the detector to these ones, drop their column {.val
           {domain}}."
    )
  }
  if (!is.null(truth) || has_outcome(fit, new_data)) {
    return(read_truth(fit, new_data, truth))
  }
  check_unlabelled(fit, as_frame(new_data, "new_data"))
  replace(logical(nrow(new_data)), beside_target(fit$keys, new_data), NA)
}

# Without them, dependent rows would pass for independent ones.
check_unit_columns <- function(fit, rows) {
  units <- fit$units
  needed <- c(
    if (isTRUE(units$renewal > 0) && is.null(rows$keys$cluster)) units$subject,
    if (!is.null(units$rows) && is.null(rows$keys$time) && !isFALSE(rows$keys$cluster)) {
      fit$keys$time
    }
  )
  absent <- setdiff(needed, names(rows$frames[[1]]))
  if (length(absent) > 0) {
    abort_tlnp(
      "columns",
      "{.arg new_data} lacks {.val {absent}}, by which the detector's rows belong together.",
      i = "Add what is lacking, or name another column in {.arg cluster} or {.arg time}.",
      i = "If these rows are independent, give {.code cluster = FALSE}."
    )
  }
}

check_fresh <- function(fit, new_data, table) {
  if (has_trained_on(fit, new_data, table$row[!table$abnormal])) {
    abort_tlnp(
      "overlap",
      "Some rows of {.arg new_data} trained the detector, which would void the guarantee.",
      i = "Give fresh rows."
    )
  }
}

# A further column of two values may be the outcome under another name.
check_unlabelled <- function(fit, frame) {
  known <- c(fit$schema$name[fit$schema$role != "other"], key_columns(fit$keys), fit$keys$by)
  values <- lapply(Filter(is.atomic, as.list(frame)[setdiff(names(frame), known)]), function(x) {
    setdiff(as.character(unique(x)), NA)
  })
  came_unnamed <- is.null(fit$call$formula) && !"recipe" %in% step_fields(fit$program, "operation")
  suspect <- names(Filter(
    function(x) length(x) == 2 && (came_unnamed || setequal(x, fit$outcome$levels)),
    values
  ))
  if (length(suspect) > 0) {
    abort_tlnp(
      "columns",
      "{.arg new_data} lacks the outcome {.val {fit$outcome$name}}, but has {.val {suspect}}.",
      i = "Is that the outcome? Then give it as {.arg truth}.",
      i = "If every row is normal, drop {cli::qty(suspect)}{?it/them}."
    )
  }
}
