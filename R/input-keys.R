# Keys: the columns that say where a row is from, what it belongs with, and what it counts for.

# The table of a fit as a frame, with its keys and the rows that are `named` for calibration.
read_data <- function(
  data,
  arg,
  domain,
  target,
  cluster,
  time,
  by,
  weights,
  control = tlnp_control()
) {
  keyed <- read_keys(as_frame(data, arg, control), cluster, time, by, weights, arg = arg)
  keyed$keys$named <- named_rows(control$calibration_rows, nrow(keyed$data))
  keyed$keys$memory_limit <- control$memory_limit
  keyed$keys$domain <- check_string(domain, null = TRUE)
  keyed$keys$target <- if (is.atomic(target) && !is.null(target)) {
    as_labels(target, plain_spelling)
  } else {
    target
  }
  keyed
}

# Returns `data`, with a column for `weights` that came as a vector, and its checked `keys`. Those
# not given are taken from `known`, the keys of a fit, where `data` has their columns.
read_keys <- function(data, cluster, time, by, weights, known = list(), arg = "data") {
  if (!isFALSE(cluster)) {
    check_columns(cluster, "names of columns, FALSE or NULL")
  }
  check_string(time, null = TRUE)
  check_columns(by, "names of columns, or NULL")
  if (!is.null(weights) && !rlang::is_string(weights)) {
    if (!is.numeric(weights) || length(weights) != nrow(data)) {
      abort_argument(weights, "weights", "the name of a column, or one number for each row")
    }
    data[["(weights)"]] <- weights
    weights <- "(weights)"
  }
  inherited <- function(key) if (!is.character(key) || all(key %in% names(data))) key
  keys <- list(
    cluster = cluster %||% inherited(known$cluster),
    time = time %||% if (!isFALSE(cluster)) inherited(known$time),
    by = by,
    weights = weights %||% case_weights_column(data, arg) %||% inherited(known$weights)
  )
  require_columns(data, c(key_columns(keys), by), arg)
  data <- data[!is_case_weights(data) | names(data) %in% keys$weights]
  if (!is.null(known$weights) && is.null(keys$weights)) {
    inform_tlnp(
      "The detector has weights and {.arg {arg}} has none, so its rows count equally.",
      "weights"
    )
  }
  list(data = data, keys = keys)
}

named_rows <- function(rows, data_rows) {
  fits <- if (is.logical(rows)) length(rows) == data_rows else all(rows <= data_rows)
  if (!fits) {
    abort_argument(rows, "calibration_rows", paste("a choice among the", data_rows, "rows of data"))
  }
  if (is.logical(rows)) which(rows) else rows
}

check_columns <- function(x, wanted, arg = rlang::caller_arg(x)) {
  if (!is.null(x) && (!is.character(x) || length(x) == 0 || anyNA(x) || anyDuplicated(x))) {
    abort_argument(x, arg, wanted)
  }
}

is_case_weights <- function(data) {
  vapply(data, inherits, NA, "hardhat_case_weights")
}

case_weights_column <- function(data, arg) {
  found <- names(data)[is_case_weights(data)]
  if (length(found) > 1) {
    abort_tlnp(
      "{.arg {arg}} has the case weights {.val {found}}. Name one in {.arg weights}.",
      "columns"
    )
  }
  if (length(found) == 1) found
}

# The ones that are no predictors, unless a formula names them.
key_columns <- function(keys) {
  c(keys$domain, if (is.character(keys$cluster)) keys$cluster, keys$time, keys$weights)
}

abort_key <- function(key, name, arg, problem, remedy) {
  abort_tlnp(
    c(paste("The {.arg {key}} column {.val {name}} of {.arg {arg}}", problem), i = remedy),
    "columns"
  )
}

read_weights <- function(frame, name, arg) {
  if (is.null(name) || !name %in% names(frame)) {
    return(rep(1, nrow(frame)))
  }
  weights <- plain_column(frame[[name]])
  weights <- if (is.numeric(weights) && anyNA(weights)) {
    replace(unclass(weights), blank_rows(frame), 0)
  } else {
    weights
  }
  if (
    holds_labels(weights) ||
      !is.numeric(unclass(weights)) ||
      !isTRUE(all(unclass(weights) >= 0 & unclass(weights) < Inf))
  ) {
    abort_key(
      "weights",
      name,
      arg,
      "must hold finite numbers of 0 or more.",
      "Give a row 0 to leave it out."
    )
  }
  as.double(unclass(weights))
}

read_times <- function(x, name, arg) {
  x <- single_column(x, name, arg)
  if (is.ordered(x) || !holds_labels(x)) {
    return(if (is.ordered(x)) as.double(x) else column_values(x))
  }
  seconds <- as.double(parse_times(as.character(x), "UTC"))
  if (!all(is.na(as_labels(x[is.na(seconds)])))) {
    abort_key(
      "time",
      name,
      arg,
      "is text with no plain order.",
      "Convert it with {.fn as.Date}, {.fn as.POSIXct} or {.fn ordered}."
    )
  }
  seconds
}
