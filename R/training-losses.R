#' A loss of your own
#'
#' A surrogate `phi` for the 0-1 loss. A normal row with score `s` costs `phi(s)`, and an abnormal
#' one `phi(-s)`. The built-in ones are `exp(m)`, `log2(1 + exp(m))` and `max(0, 1 + m)`.
#'
#' The two functions are checked against each other, and for being non-decreasing, on margins from
#' -8 to 8. A fit with such a loss trains on one thread.
#'
#' @param value A vectorised function from margins to non-negative losses.
#' @param derivative A vectorised function: the derivative of `value`.
#' @return An object of class `tlnp_loss`, for `loss` in [tlnp()].
#' @examples
#' squared_hinge <- loss_custom(function(m) pmax(0, 1 + m)^2, function(m) 2 * pmax(0, 1 + m))
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp(y ~ ., rows$target, rows$source, model = model_linear(), loss = squared_hinge)
#' @export
loss_custom <- function(value, derivative) {
  loss <- structure(
    list(name = "custom", value = check_function(value), derivative = check_function(derivative)),
    class = "tlnp_loss"
  )
  # The offset keeps the margins off the round numbers where losses have their kinks.
  margins <- seq(-8, 8, by = 0.05) + 0.0123
  at <- function(margins) matrix(loss_terms(loss, margins), ncol = 2)
  terms <- at(margins)
  if (!all(is.finite(terms)) || any(terms[, 1] < 0)) {
    abort_tlnp("loss", "The loss and its derivative must be finite, and the loss not negative.")
  }
  if (any(diff(terms[, 1]) < -1e-9) || terms[1, 1] == terms[length(margins), 1]) {
    abort_tlnp(
      "loss",
      "{.arg value} must be non-decreasing, and not constant.",
      i = "It is the cost of a normal row's score. Write {.code exp(m)}, not {.code exp(-m)}."
    )
  }
  slopes <- (at(margins + 1e-6)[, 1] - at(margins - 1e-6)[, 1]) / 2e-6
  worst <- which.max(abs(slopes - terms[, 2]) / (1 + abs(slopes)))
  if (abs(slopes - terms[, 2])[worst] > 1e-3 * (1 + abs(slopes[worst]))) {
    abort_tlnp(
      "loss",
      "{.arg derivative} is not the derivative of {.arg value}.",
      x = "At {margins[worst]} it gives {signif(terms[worst, 2], 4)}, and the slope is
           {signif(slopes[worst], 4)}."
    )
  }
  loss
}

loss_terms <- function(loss, margins) {
  terms <- list(loss$value(margins), loss$derivative(margins))
  if (!all(vapply(terms, is.numeric, NA)) || any(lengths(terms) != length(margins))) {
    abort_tlnp(
      "loss",
      "{.arg value} and {.arg derivative} must return one number for each margin.",
      i = "Use {.fn pmax} and {.fn ifelse} in place of {.fn max} and {.code if}."
    )
  }
  as.double(unlist(terms))
}

read_loss <- function(loss, default, control) {
  if (inherits(loss, "tlnp_loss")) {
    return(list(name = "custom", terms = function(margins) loss_terms(loss, margins)))
  }
  check_choice(loss, c("exponential", "logistic", "hinge"), null = TRUE)
  list(name = loss %||% default, clip = min(control$clip, 60))
}
