#' A tidymodels specification of the detector
#'
#' `np_detector()` is a parsnip model with the engine `"tlnp"`. Its class predictions use the
#' detector's threshold, not a probability of one half. Other arguments of [tlnp()], such as
#' `domain`, `target`, `cluster`, `method` and `control`, go to [parsnip::set_engine()]. Case
#' weights are used.
#'
#' A workflow's recipe never sees an engine argument, so keep the source's rows in the data, marked
#' by a domain column that stays a predictor. [transfer_vfold_cv()] keeps them out of assessment
#' sets. A workflow prepares its recipe on all rows, the calibration rows among them:
#' `vignette("tidymodels")` says what that does to the guarantee.
#'
#' @param mode `"classification"`.
#' @param engine `"tlnp"`.
#' @param alpha,delta `NULL` for the default, or numbers as in [tlnp()].
#' @param hidden_units,trees `NULL` for the default, or whole numbers: the width of the default
#'   network and the number of trees in the default blend. All four can be tuned, the levels
#'   by default from 0.01 to 0.2.
#' @param x,y,... What parsnip passes on to [tlnp()]: a formula and data, or predictors and an
#'   outcome. For `update()`, engine arguments.
#' @param weights `NULL`, or case weights as parsnip passes them: frequencies as integers.
#' @param object A specification from `np_detector()`.
#' @param parameters `NULL`, or a one-row tibble or named list of new values.
#' @param fresh `TRUE` or `FALSE`: whether to drop the arguments that are not given.
#' @return `np_detector()` and `update()` return a model specification. `np_detector_fit()`, which
#'   parsnip calls,
#'   returns a detector.
#' @examplesIf rlang::is_installed("parsnip")
#' set.seed(1)
#' rows <- tlnp_simulate()
#' both <- rbind(cbind(rows$target, site = "here"), cbind(rows$source, site = "there"))
#' spec <- parsnip::set_engine(np_detector(alpha = 0.1), "tlnp", domain = "site", target = "here")
#' fit <- parsnip::fit(spec, y ~ ., both)
#' predict(fit, cbind(rows$test, site = "here"))
#' @export
np_detector <- function(
  mode = "classification",
  engine = "tlnp",
  alpha = NULL,
  delta = NULL,
  hidden_units = NULL,
  trees = NULL
) {
  rlang::check_installed("parsnip")
  arguments <- rlang::enquos(
    alpha = alpha,
    delta = delta,
    hidden_units = hidden_units,
    trees = trees
  )
  check_choice(mode, "classification")
  check_choice(engine, "tlnp")
  parsnip::new_model_spec(
    "np_detector",
    unclass(arguments),
    NULL,
    mode,
    method = NULL,
    engine = engine
  )
}

#' @rdname np_detector
#' @export
np_detector_fit <- function(x, y, ..., weights = NULL, hidden_units = NULL, trees = NULL) {
  if ("source" %in% ...names()) {
    abort_tlnp(
      "argument",
      "{.arg source} cannot be an engine argument, as a formula or recipe would not reach it.",
      i = "Keep the source's rows in the data, and give {.arg domain} and {.arg target}."
    )
  }
  # parsnip's own conversion of a formula drops rows with gaps, so it passes every fit as a formula.
  if (inherits(x, "formula") && identical(x[[2]], quote(..y))) {
    x <- y[names(y) != "..y"]
    y <- y[["..y"]]
  }
  if (is.integer(weights)) {
    weights <- hardhat::frequency_weights(weights)
  }
  if (is.null(hidden_units) && is.null(trees)) {
    return(tlnp(x, y, ..., weights = weights))
  }
  blends <- (list(...)$method %||% "blend") == "blend"
  if ("model" %in% ...names() || (!blends && !is.null(trees))) {
    abort_tlnp(
      "argument",
      "{.arg hidden_units} and {.arg trees} size the default models. Size a {.arg model} itself."
    )
  }
  sizes <- Filter(Negate(is.null), list(hidden_units = hidden_units, trees = trees))
  model <- if (blends) do.call(default_models, sizes) else model_mlp(hidden_units)
  tlnp(x, y, ..., weights = weights, model = model)
}

#' @rdname np_detector
#' @export
update.np_detector <- function(
  object,
  parameters = NULL,
  alpha = NULL,
  delta = NULL,
  hidden_units = NULL,
  trees = NULL,
  fresh = FALSE,
  ...
) {
  arguments <- rlang::enquos(
    alpha = alpha,
    delta = delta,
    hidden_units = hidden_units,
    trees = trees
  )
  parsnip::update_spec(
    object,
    parameters,
    unclass(arguments),
    check_flag(fresh),
    "np_detector",
    ...
  )
}

# parsnip makes a sparse matrix of any table with a sparse column, and fails if it has labels too.
#' @export
predict._tlnp <- function(object, new_data, ...) {
  # nolint: object_name_linter. It is parsnip's class.
  if (is.data.frame(new_data) && !all(vapply(new_data, is.numeric, NA))) {
    new_data[] <- lapply(new_data, function(x) if (is.null(attributes(x))) c(x) else x)
  }
  parsnip::predict.model_fit(object, new_data, ...)
}

register_parsnip <- function() {
  model <- "np_detector"
  if (model %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  mode <- "classification"
  parsnip::set_new_model(model)
  parsnip::set_model_mode(model, mode)
  parsnip::set_model_engine(model, mode, "tlnp")
  parsnip::set_dependency(model, "tlnp", "tlnp", mode)
  # On a log scale, from 0.01 to 0.2. A lower level would need more normal rows than most have.
  level <- list(pkg = "dials", fun = "significance_threshold", range = log10(c(0.01, 0.2)))
  dial <- function(name) list(pkg = "dials", fun = name)
  ranges <- list(
    alpha = level,
    delta = level,
    hidden_units = dial("hidden_units"),
    trees = dial("trees")
  )
  for (name in names(ranges)) {
    parsnip::set_model_arg(model, "tlnp", name, name, ranges[[name]], FALSE)
  }
  fitting <- list(
    interface = "formula",
    data = c(formula = "x", data = "y", weights = "weights"),
    protect = c("x", "y", "weights"),
    func = c(pkg = "tlnp", fun = "np_detector_fit"),
    defaults = list()
  )
  parsnip::set_fit(model, mode, "tlnp", fitting)
  plain <- list(predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE)
  parsnip::set_encoding(model, mode, "tlnp", c(plain, allow_sparse_x = TRUE))
  finish <- list(class = parsnip_classes, prob = parsnip_probabilities, raw = NULL)
  for (type in names(finish)) {
    arguments <- c(
      object = quote(object$fit),
      new_data = quote(new_data),
      type = if (type != "raw") type
    )
    predicting <- list(
      pre = NULL,
      post = finish[[type]],
      func = c(fun = "predict"),
      args = arguments
    )
    parsnip::set_pred(model, mode, "tlnp", type, predicting)
  }
}

# parsnip wants every level of the outcome, used or not.
parsnip_classes <- function(result, object) {
  factor(result$.pred_class, object$lvl)
}

parsnip_probabilities <- function(result, object) {
  columns <- lapply(paste0(".pred_", object$lvl), function(name) {
    result[[name]] %||% numeric(nrow(result))
  })
  tibble::new_tibble(stats::setNames(columns, object$lvl))
}
