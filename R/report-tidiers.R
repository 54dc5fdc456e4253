#' A detector as tibbles
#'
#' @param x A detector from [tlnp()].
#' @param new_data,newdata A data frame with the predictors. Give either.
#' @param ... Must be empty.
#' @return `tidy()` returns [tlnp_trainings()] without the curves. A last row has the one-class
#'   score, if there is one, with its `alpha_part` in place of a weight. `glance()` returns one row
#'   of settings, sizes and the estimates of [summary()][summary.tlnp]. `augment()` returns
#'   `new_data` with `.pred_class`, `.pred_score` and `.pred_p_value`.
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
  fit <- open_fit(x)
  trainings <- fit$report$own$trainings
  trainings <- trainings[setdiff(names(trainings), "curve")]
  one_class <- fit$report$one_class
  if (is.null(one_class)) {
    return(trainings)
  }
  row <- tibble::tibble(
    family = "one-class",
    model = "one-class score",
    share = 0,
    source_normals = FALSE,
    error = one_class$error,
    weight = 0,
    alpha_part = one_class$part
  )
  vctrs::vec_rbind(trainings, row)
}

#' @rdname tlnp_tidiers
#' @export
glance.tlnp <- function(x, ...) {
  check_no_dots(...)
  described <- summary(x)
  fit <- open_fit(x)
  calibration <- fit$calibration
  trained <- fit$report$trained
  tibble::tibble(
    method = fit$report$method,
    alpha = calibration$alpha,
    delta = calibration$delta %||% NA_real_,
    n_training = as.double(trained$target$normal),
    n_calibration = calibration_count(calibration),
    n_units = vctrs::vec_unique_count(units_of(calibration$normal)) * has_guarantee(calibration),
    exact = has_guarantee(calibration) && is_exact(calibration),
    n_abnormal = as.double(trained$target$abnormal),
    n_source = as.double(sum(trained$sources$normal, trained$sources$abnormal)),
    source_weight = sum(described$sources$weight),
    expected_type1 = expected_type1(calibration),
    miss_rate = described$miss_rate[[1]],
    miss_rate_lower = described$miss_rate[[2]],
    miss_rate_upper = described$miss_rate[[3]]
  )
}

#' @rdname tlnp_tidiers
#' @export
augment.tlnp <- function(x, new_data, ..., newdata) {
  check_no_dots(...)
  fit <- open_fit(x)
  new_data <- either_data(new_data, newdata)
  scored <- score_new_data(fit, new_data)
  rows <- tibble::new_tibble(as_frame(new_data, "new_data"))
  for (type in c("class", "score", "p_value")) {
    predicted <- predictions(fit, scored, type)
    rows[names(predicted)] <- predicted
  }
  rows
}
