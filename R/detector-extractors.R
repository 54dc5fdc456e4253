#' Coefficients, size and refitting
#'
#' @param object A detector from [tlnp()]. `coef()` needs one whose models are all linear or
#'   quadratic.
#' @param formula `NULL`, or a formula such as `. ~ . - x1`.
#' @param ... For `update()`, arguments of [tlnp()] to change. Otherwise empty.
#' @param evaluate `TRUE` to refit, or `FALSE` for the call.
#' @return `coef()` returns the named coefficients of the score, which flags a row above 0. They are
#'   in the predictors' own units, with an indicator such as `site_north` for each label. Robust
#'   scaling damps values more than three spreads from the median, so they are exact inside that
#'   range, and everywhere with `scaling = "standard"`. A blend may also have terms such as
#'   `rank(x1)`, which multiply the column's normal score. With `by`, each group has a constant to
#'   add.
#'
#'   `nobs()` returns the number of target rows that train or calibrate. `update()` returns a new
#'   detector, from the data as it now is where `update()` is called.
#' @name tlnp_extractors
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 3, target_mean = 1)
#' control <- tlnp_control(scaling = "standard")
#' fit <- tlnp(y ~ ., rows$target, rows$source, model = model_linear(), control = control)
#' coef(fit)
#' nobs(fit)
#' coef(update(fit, . ~ . - x3, alpha = 0.1))
NULL

#' @rdname tlnp_extractors
#' @export
coef.tlnp <- function(object, ...) {
  check_no_dots(...)
  fit <- open_fit(object)
  total <- find_step(fit$program, "blend")
  members <- lapply(total$inputs, member_coefficients, fit$program)
  if (any(lengths(members) == 0) || !is.null(find_step(fit$program, "unusual"))) {
    abort_tlnp(
      "argument",
      "Only linear and quadratic detectors have coefficients.",
      i = "Fit with {.code model = model_linear()}, or see {.fn tlnp_importance}."
    )
  }
  terms <- unlist(Map(`*`, total$arrays$weights, members))
  groups <- fit$calibration$groups
  offsets <- stats::setNames(
    -fit$calibration$threshold[fit$calibration$slots[seq_len(max(lengths(groups), 1))]],
    if (is.null(groups)) "(Intercept)" else group_names(groups)
  )
  terms <- c("(Intercept)" = total$arrays$intercept, terms, offsets)
  rowsum(terms, names(terms), reorder = FALSE)[, 1]
}

# Each of a view's first columns is (x - center) / spread, or a function of x with a name of its
# own.
feature_units <- function(view, width) {
  arrays <- view$arrays
  column <- rep(seq_along(arrays$levels), pmax(arrays$levels, 1 + arrays$flags_missing))[seq_len(
    width
  )]
  scaled <- !duplicated(column) & (arrays$levels == 0 & arrays$scaled)[column]
  names <- view$features[seq_len(width)]
  center <- switch(arrays$scaling, robust = arrays$median, standard = arrays$mean)
  list(
    names = ifelse(scaled & arrays$scaling == "rank", paste0("rank(", names, ")"), names),
    center = scaled * (center[column] %||% 0),
    spread = ifelse(scaled, c(arrays$spread, arrays$deviation)[column] %||% 1, 1)
  )
}

# NULL unless the value is linear or quadratic in a view.
member_coefficients <- function(value, program) {
  step <- find_step(program, value)
  view <- find_step(program, step$inputs[1])
  if (!identical(view$operation, "encode") || !step$operation %in% c("dense", "row_products")) {
    return(NULL)
  }
  # A quadratic is x'(Ax + b) + c.
  layer <- if (step$operation == "row_products") find_step(program, step$inputs[2])$arrays
  slopes <- layer$bias %||% step$arrays$weights
  units <- feature_units(view, length(slopes))
  linear <- slopes / units$spread
  intercept <- step$arrays$bias - sum(linear * units$center)
  products <- NULL
  if (!is.null(layer)) {
    square <- matrix(layer$weights, length(slopes)) / outer(units$spread, units$spread)
    both_ways <- square + t(square)
    intercept <- intercept + drop(units$center %*% square %*% units$center)
    linear <- linear - drop(both_ways %*% units$center)
    diag(both_ways) <- diag(square)
    labels <- outer(units$names, units$names, paste, sep = ":")
    diag(labels) <- paste0(units$names, "^2")
    upper <- upper.tri(square, diag = TRUE)
    products <- stats::setNames(both_ways[upper], labels[upper])
  }
  c("(Intercept)" = intercept, stats::setNames(linear, units$names), products)
}

#' @rdname tlnp_extractors
#' @importFrom stats nobs
#' @export
nobs.tlnp <- function(object, ...) {
  fit <- open_fit(object)
  as.integer(
    sum(unlist(fit$report$trained$target)) +
      calibration_count(fit$calibration) * (fit$calibration$origin != "folds") +
      length(fit$calibration$abnormal$score)
  )
}

#' @rdname tlnp_extractors
#' @export
update.tlnp <- function(object, formula = NULL, ..., evaluate = TRUE) {
  call <- open_fit(object)$call
  check_flag(evaluate)
  if (!is.null(formula)) {
    if (!inherits(formula, "formula") || is.null(call$formula)) {
      abort_argument(formula, "formula", "a formula, for a detector that was fitted from one")
    }
    old <- eval(call$formula, parent.frame())
    fill <- function(new, old) do.call(substitute, list(new, list(. = old)))
    left <- fill(rlang::f_lhs(formula) %||% quote(.), old[[2]])
    call$formula <- call("~", left, fill(rlang::f_rhs(formula), old[[3]]))
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (length(changes) > 0 && !rlang::is_named(changes)) {
    abort_tlnp("argument", "Name each argument that is to change.")
  }
  call[names(changes)] <- changes
  if (evaluate) eval(call, parent.frame()) else call
}
