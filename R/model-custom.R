#' A model written in R
#'
#' Any learner that takes row weights can be tuned, blended and calibrated like the built-in models.
#' It trains by its own loss and optimizer, on one thread, and an error in it reaches you as it is.
#' `vignette("your-own-model")` shows ranger and glmnet.
#'
#' @param fit A function of `x`, `y` and `weights` that returns a trained object. `x` is the encoded
#'   numeric matrix, `y` is 1 for abnormal rows and 0 for normal ones, and `weights` has mean 1.
#' @param score A function of that object and an encoded matrix that returns one finite number per
#'   row, higher for more abnormal. A row's score must not depend on the other rows, among which
#'   there may be rows of zeros as padding. The detector keeps this function and the trained
#'   objects. Call other packages with `::`, so that it works in a new session.
#' @param name A string for summaries and plots.
#' @return An object of class `tlnp_model`.
#' @examples
#' least_squares <- model_custom(
#'   fit = function(x, y, weights) lm.wfit(cbind(1, x), y, weights)$coefficients,
#'   score = function(object, x) cbind(1, x) %*% object
#' )
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp(y ~ ., rows$target, rows$source, model = least_squares)
#' @export
model_custom <- function(fit, score, name = "custom") {
  functions <- list(fit = check_function(fit), score = check_function(score))
  new_model("custom", NULL, name = check_string(name), functions = functions)
}

# `custom` holds `fit`, `score` and the `objects` trained so far, which the core knows by number. It
# is an environment while training adds to it.
custom_callbacks <- function(custom, names) {
  list(
    train = function(x, y, weights) {
      object <- custom$fit(`colnames<-`(x, names), y, weights / mean(weights))
      custom$objects <- c(custom$objects, list(object))
      length(custom$objects)
    },
    score = function(number, x) {
      scores <- custom$score(custom$objects[[number]], `colnames<-`(x, names))
      if (!is.numeric(scores) || length(scores) != nrow(x) || !isTRUE(all(abs(scores) < 1e38))) {
        abort_tlnp(
          "custom_model",
          "The {.arg score} of {.fn model_custom} must return one finite number per row.",
          x = "For {nrow(x)} rows it gave {.obj_type_friendly {scores}} of length {length(scores)},
               with {sum(!is.finite(unlist(scores)))} not finite."
        )
      }
      as.double(scores)
    }
  )
}

# What a detector keeps: the scoring function, and the objects of its own members.
stored_custom <- function(custom, parameters) {
  if (is.null(custom) || length(parameters) == 0) {
    return(NULL)
  }
  objects <- custom$objects
  objects[-unlist(parameters)] <- list(NULL)
  score <- slim_function(custom$score)
  list(
    score = score,
    objects = objects,
    packages = code_packages(list(slim_function(custom$fit), score))
  )
}
