#' A detector as tibbles
#'
#' @param x A detector from [tlnp()].
#' @param new_data,newdata A data frame with the predictors. Give either.
#' @param ... Must be empty.
#' @return `tidy()` returns [tlnp_trainings()] without the curves. `glance()` returns one row of
#'   settings, sizes and the estimates of [summary()][summary.tlnp]. `augment()` returns `new_data`
#'   with `.pred_class`, `.pred_score` and `.pred_p_value`.
#' @name tlnp_tidiers
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 3, target_mean = 1)
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' tidy(fit)
#' glance(fit)
#' augment(fit, rows$test)
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @rdname tlnp_tidiers
#' @export
tidy.tlnp <- function(x, ...) {
  check_no_dots(...)
  trainings <- check_fit(x)$report$trainings
  trainings[setdiff(names(trainings), "curve")]
}

#' @rdname tlnp_tidiers
#' @export
glance.tlnp <- function(x, ...) {
  check_no_dots(...)
  described <- summary(x)
  detector <- x$detector
  trained <- x$report$trained
  tibble::tibble(
    method = x$report$method,
    alpha = detector$alpha,
    delta = detector$delta %||% NA_real_,
    n_training = as.double(trained$target$normal),
    n_calibration = calibration_count(detector),
    n_abnormal = as.double(trained$target$abnormal),
    n_source = as.double(sum(trained$sources$normal, trained$sources$abnormal)),
    source_weight = sum(described$sources$weight),
    expected_type1 = expected_type1(detector),
    miss_rate = described$miss_rate[[1]],
    miss_rate_lower = described$miss_rate[[2]],
    miss_rate_upper = described$miss_rate[[3]]
  )
}

calibration_count <- function(detector) {
  if (is.null(detector$delta)) 0L else length(detector$normal_scores)
}

#' @rdname tlnp_tidiers
#' @export
augment.tlnp <- function(x, new_data, ..., newdata) {
  check_no_dots(...)
  check_fit(x)
  new_data <- either_data(new_data, newdata)
  scores <- score_new_data(x, new_data)
  rows <- tibble::new_tibble(as_frame(new_data, "new_data"))
  for (type in c("class", "score", "p_value")) {
    predicted <- predictions(x$detector, scores, type)
    rows[names(predicted)] <- predicted
  }
  rows
}
