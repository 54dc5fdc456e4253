#' Serve a detector with vetiver
#'
#' `vetiver::vetiver_model()` takes a detector as it is, so it can be versioned with pins and served
#' with plumber. The service reads JSON rows as [predict()][predict.tlnp] reads a data frame: dates
#' as ISO 8601 text, and a gap as `null` or `"NA"`. A key that is left out is a gap too, as most
#' writers of JSON drop those, unless the row has a key that looks like a misspelling of it. Scores
#' are sent with 15 digits. Give `type` to `vetiver::vetiver_api()` for something other than flags.
#'
#' @name tlnp_vetiver
#' @seealso `vignette("deployment")`
#' @examplesIf rlang::is_installed(c("vetiver", "plumber"))
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 3, target_mean = 1)
#' model <- vetiver::vetiver_model(tlnp(y ~ ., rows$target, rows$source), "detector")
#' vetiver::vetiver_api(plumber::pr(), model, type = "score")
NULL

# nolint start: object_name_linter, object_length_linter. The generics are in a suggested package.

#' @exportS3Method vetiver::vetiver_create_description
vetiver_create_description.tlnp <- function(model) {
  fit <- open_fit(model)
  sprintf("A tlnp detector with false alarms at %s", percent(fit$calibration$alpha))
}

#' @exportS3Method vetiver::vetiver_prepare_model
vetiver_prepare_model.tlnp <- function(model) {
  # Reading a namespace loads it, so a service that attaches only vetiver finds these methods.
  structure(model, namespace = topenv())
}

#' @exportS3Method vetiver::vetiver_create_meta
vetiver_create_meta.tlnp <- function(model, metadata) {
  recipe <- Find(length, lapply(open_fit(model)$program, `[[`, "recipe"))
  vetiver::vetiver_meta(
    metadata,
    required_pkgs = unique(c("tlnp", if (!is.null(recipe)) generics::required_pkgs(recipe)))
  )
}

#' @exportS3Method vetiver::vetiver_ptype
vetiver_ptype.tlnp <- function(model, ...) {
  schema <- open_fit(model)$schema
  schema <- schema_rows(schema, predictor_names(schema))
  empties <- stats::setNames(
    replace(schema$empty, has_labels(schema$kind), list(character())),
    schema$name
  )
  tibble::new_tibble(empties, nrow = 0L)
}

#' @exportS3Method vetiver::handler_predict
handler_predict.tlnp <- function(vetiver_model, ...) {
  fit <- vetiver_model$model
  function(req, res) {
    # plumber would round to four decimals, which can turn a flag's score into 0.
    res$serializer <- plumber::serializer_unboxed_json(null = "null", digits = NA)
    stats::predict(fit, request_rows(req$body, predictor_names(open_fit(fit)$schema)), ...)
  }
}

# nolint end

# The rows of a parsed JSON array, or the one of an object.
request_rows <- function(body, columns) {
  if (!is.data.frame(body) && rlang::is_named(body)) {
    body <- vctrs::data_frame(!!!lapply(body, function(x) x %||% NA), .name_repair = "minimal")
  }
  frame <- as_frame(body, "new_data")
  absent <- setdiff(columns, names(frame))
  distances <- utils::adist(absent, setdiff(names(frame), columns), ignore.case = TRUE)
  misspelt <- rowSums(distances <= pmin(2, nchar(absent) %/% 4)) > 0
  require_columns(frame, absent[misspelt | length(absent) == length(columns)], "new_data")
  frame[absent] <- list(rep(NA, nrow(frame)))
  frame[] <- lapply(frame, function(x) if (is.character(x)) replace(x, x %in% "NA", NA) else x)
  frame
}
