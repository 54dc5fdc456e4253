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
  detector <- fit$detector
  families <- vapply(detector$models, `[[`, "", "family")
  if (
    !all(families %in% c("linear", "quadratic")) ||
      length(c(detector$one_class, detector$novelty)) > 0
  ) {
    abort_tlnp(
      c(
        "Only linear and quadratic detectors have coefficients.",
        i = "Fit with {.code model = model_linear()}, or see {.fn tlnp_importance}."
      ),
      "argument"
    )
  }
  ensemble <- detector$ensemble
  terms <- unlist(Map(
    function(model, weight, bytes) {
      weight *
        member_coefficients(detector$models[[model]], read_parameters(bytes), detector$encoder)
    },
    ensemble$model,
    ensemble$weight,
    ensemble$parameters
  ))
  groups <- fit$calibration$groups
  offsets <- stats::setNames(
    -fit$calibration$threshold,
    if (is.null(groups)) "(Intercept)" else group_names(groups)
  )
  terms <- c("(Intercept)" = ensemble$intercept, terms, offsets)
  rowsum(terms, names(terms), reorder = FALSE)[, 1]
}

# An encoded column is (x - center) / spread, or a function of x that gets a name of its own.
feature_units <- function(encoder, scaling) {
  column <- rep(seq_along(encoder$names), feature_widths(encoder))
  scaled <- !duplicated(column) & (encoder$levels == 0 & encoder$scaled)[column]
  names <- feature_names(encoder)
  if (scaling == "rank") {
    names[scaled] <- paste0("rank(", names[scaled], ")")
  }
  center <- switch(scaling, robust = encoder$median, standard = encoder$mean, 0 * encoder$mean)
  spread <- switch(scaling, robust = encoder$spread, standard = encoder$deviation, encoder$mean^0)
  list(names = names, center = scaled * center[column], spread = ifelse(scaled, spread[column], 1))
}

member_coefficients <- function(model, parameters, encoder) {
  units <- feature_units(encoder, model$scaling)
  width <- length(units$names)
  linear <- parameters[length(parameters) - width:1] / units$spread
  intercept <- parameters[length(parameters)] - sum(linear * units$center)
  products <- NULL
  if (model$family == "quadratic") {
    square <- matrix(parameters[seq_len(width^2)], width) / outer(units$spread, units$spread)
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
    call$formula <- call(
      "~",
      fill(rlang::f_lhs(formula) %||% quote(.), old[[2]]),
      fill(rlang::f_rhs(formula), old[[3]])
    )
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (length(changes) > 0 && !rlang::is_named(changes)) {
    abort_tlnp("Name each argument that is to change.", "argument")
  }
  call[names(changes)] <- changes
  if (evaluate) eval(call, parent.frame()) else call
}
