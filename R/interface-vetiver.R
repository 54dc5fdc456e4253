#' Serve a detector with vetiver
#'
#' `vetiver::vetiver_model()` takes a detector as it is, so it can be versioned with pins and served
#' with plumber. Give `type` to `vetiver::vetiver_api()` for something other than flags.
#'
#' @section Requests:
#' The body is a JSON object for each row, with the columns of the model's prototype as its keys.
#'
#' * Dates and times are ISO 8601 text. A time with no offset is in the training rows' zone.
#' * A duration is a number in the training column's units, or text such as `"12:30:00"`.
#' * A number may be text, and an infinite one must be: `"Inf"`.
#' * A gap is `null`. So is `"NA"`, unless that is one of the column's trained labels.
#' * A key that is left out is a gap too, as most writers of JSON drop those. But if the row has a
#'   key that is neither a column of the training table nor in any complete row, the request is
#'   refused, as one may be meant for the other.
#'
#' Scores are sent with 15 digits. What would be a warning in R is in each row's `.warning`. A
#' refusal has the status 400, and its reason in `message`.
#'
#' @section From R:
#' `predict()` on a `vetiver::vetiver_endpoint()` rounds numbers to four decimals and drops time
#' zones, which changes flags. This call is exact, once any `difftime` is a number:
#'
#' ```r
#' rows[] <- lapply(rows, function(x) if (is.numeric(x)) sprintf("%.17g", x) else x)
#' body <- jsonlite::toJSON(rows, na = "null", time_format = "%FT%H:%M:%OS6%z")
#' reply <- httr::POST(url, body = body, httr::content_type_json())
#' jsonlite::fromJSON(httr::content(reply, "text", encoding = "UTF-8"))
#' ```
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
  sprintf("A tlnp detector with false alarms at %s", percent(open_fit(model)$calibration$alpha))
}

#' @exportS3Method vetiver::vetiver_prepare_model
vetiver_prepare_model.tlnp <- function(model) {
  # Reading a namespace loads it, so a service that attaches only vetiver finds these methods.
  structure(model, namespace = topenv())
}

#' @exportS3Method vetiver::vetiver_create_meta
vetiver_create_meta.tlnp <- function(model, metadata) {
  vetiver::vetiver_meta(metadata, required_pkgs = union("tlnp", called_packages(open_fit(model))))
}

#' @exportS3Method vetiver::vetiver_ptype
vetiver_ptype.tlnp <- function(model, ...) {
  schema <- request_schema(open_fit(model))
  empties <- replace(schema$empty, has_labels(schema$kind), list(character()))
  # Its description of the service has no other types.
  empties[schema$kind %in% "duration" | vapply(empties, is.null, NA)] <- list(double())
  tibble::new_tibble(stats::setNames(empties, schema$name), nrow = 0L)
}

#' @exportS3Method vetiver::handler_predict
handler_predict.tlnp <- function(vetiver_model, ...) {
  fit <- vetiver_model$model
  # A recipe's steps have their methods in other packages.
  lapply(called_packages(open_fit(fit)), requireNamespace, quietly = TRUE)
  function(req, res) {
    # plumber would round to four decimals, which can turn a flag's score into 0.
    res$serializer <- plumber::serializer_unboxed_json(null = "null", na = "null", digits = NA)
    said <- new.env()
    note <- function(warning) {
      said$text <- union(said$text, plain_message(warning))
      invokeRestart("muffleWarning")
    }
    tryCatch(
      {
        rows <- request_rows(req$postBody, open_fit(fit))
        predicted <- withCallingHandlers(stats::predict(fit, rows, ...), warning = note)
        replace(predicted, ".warning"[!is.null(said$text)], paste(said$text, collapse = " "))
      },
      tlnp_error = function(error) {
        res$status <- 400L
        list(error = "400 - Bad request", message = plain_message(error))
      }
    )
  }
}

# nolint end

plain_message <- function(condition) {
  gsub("\\s+", " ", cli::ansi_strip(conditionMessage(condition)))
}

called_packages <- function(fit) {
  in_r <- fit$program[runs_in_r(fit$program)]
  recipes <- Filter(length, lapply(in_r, `[[`, "recipe"))
  code <- c(
    lapply(in_r, `[[`, "term"),
    lapply(recipes, `[[`, "steps"),
    lapply(fit$custom, `[[`, "score")
  )
  required <- unlist(lapply(recipes, generics::required_pkgs))
  unique(c(code_packages(code), required, step_fields(fit$custom, "packages")))
}

request_schema <- function(fit) {
  names <- union(predictor_names(fit$schema), names(fit$calibration$groups))
  schema <- schema_rows(fit$schema, names)
  replace(schema, "name", names)
}

# The rows of a JSON array, or the one of an object.
request_rows <- function(json, fit) {
  body <- tryCatch(jsonlite::parse_json(json), error = function(error) NULL)
  body <- if (is.null(names(body))) body else list(body)
  if (
    !is.list(body) || !all(vapply(body, rlang::is_dictionaryish, NA) & vapply(body, is.list, NA))
  ) {
    abort_tlnp("argument", "The request must be JSON: an object for each row, with each key once.")
  }
  schema <- request_schema(fit)
  values <- do.call(c, body)
  row <- rep(seq_along(body), lengths(body))
  column <- match(names(values), schema$name)
  given <- tabulate(row[!is.na(column)], length(body))
  known <- c(fit$schema$name, fit$outcome$name, names(fit$report$ignored), key_columns(fit$keys))
  known <- c(known, names(values)[given[row] == nrow(schema)])
  stray <- which(!names(values) %in% known & is.na(column) | given[row] == 0)
  if (length(stray) > 0) {
    abort_tlnp(
      "columns",
      "Row {row[stray[1]]} lacks {.val {setdiff(schema$name, names(body[[row[stray[1]]]]))}}, and
       has {.val {names(values)[intersect(stray, which(row == row[stray[1]]))]}}.",
      i = "Use the detector's names, or send {.code null} for a gap."
    )
  }
  columns <- Map(
    function(at, j) request_column(values[at], type_at(schema, j), match(seq_along(body), row[at])),
    split(seq_along(row), factor(column, seq_len(nrow(schema)))),
    seq_len(nrow(schema))
  )
  vctrs::new_data_frame(stats::setNames(columns, schema$name), n = length(body))
}

# One column, from the JSON `values` that stand `at` each row.
request_column <- function(values, type, at) {
  is_text <- vapply(values, is.character, NA)
  gaps <- lengths(values) == 0 | (is_text & values %in% "NA" & !"NA" %in% type$labels)
  values[gaps] <- list(rep(NA, NCOL(type$empty %||% NA)))
  widths <- lengths(lapply(values, unlist))
  if (any(widths != NCOL(type$empty %||% NA)) || any(vapply(values, rlang::is_named, NA))) {
    abort_tlnp("columns", "The key {.val {type$name}} has too many or too few values in a row.")
  }
  # unlist() would round numbers that stand beside text, and make numbers of true and false.
  if (any(is_text & !gaps)) {
    others <- !is_text & !gaps
    values[others] <- lapply(values[others], format, digits = if (has_labels(type$kind)) 15 else 17)
  }
  x <- c(logical(), unlist(values, use.names = FALSE))
  if (identical(type$kind, "duration") && !anyNA(parse_numbers(x[!is.na(x)]))) {
    x <- .difftime(as.double(x), units(type$empty))
  }
  slice_rows(if (is.matrix(type$empty)) matrix(x, ncol = ncol(type$empty), byrow = TRUE) else x, at)
}
