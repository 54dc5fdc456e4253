# Keys: the columns that say where a row is from, what it belongs with, and what it counts for.

# The key arguments in a function's `frame`. One that is no value by itself may be written with the
# bare names of the columns of `data`, as in lm().
key_arguments <- function(data, frame) {
  names <- intersect(c("domain", "target", "cluster", "time", "by", "weights"), names(frame))
  columns <- if (!missing(data) && (is.data.frame(data) || is_matrix(data))) column_names(data)
  lapply(rlang::set_names(names), function(name) {
    code <- rlang::eval_bare(rlang::call2(rlang::enquo, as.name(name)), frame)
    named <- intersect(all.vars(code), columns)
    if (length(named) == 0 || name == "target") {
      return(rlang::try_fetch(rlang::eval_tidy(code), simpleError = function(error) {
        abort_tlnp(
          "argument",
          "{.arg {name}} is no column and no value. Check its spelling.",
          parent = error
        )
      }))
    }
    value <- tryCatch(rlang::eval_tidy(code), error = function(error) NA)
    is_bare <- rlang::quo_is_symbol(code)
    own_weights <- name == "weights" && is.numeric(value) && length(value) == nrow(data)
    if (own_weights && !(is_bare && identical(value, table_column(data, named)))) {
      value
    } else if (
      is.null(value) || isFALSE(value) || (is.character(value) && all(value %in% columns))
    ) {
      value
    } else if (name == "weights" && !is_bare) {
      rlang::eval_tidy(code, lapply(rlang::set_names(named), table_column, x = data))
    } else {
      rlang::eval_tidy(code, as.list(rlang::set_names(named)))
    }
  })
}

# The table of a fit as a frame, with its keys and the rows that are `named` for calibration.
read_data <- function(data, arg, given, control = tlnp_control()) {
  keyed <- read_keys(as_frame(data, arg, control), given, arg = arg)
  target <- given$target
  keyed$keys$named <- named_rows(control$calibration_rows, nrow(keyed$data))
  keyed$keys$memory_limit <- control$memory_limit
  keyed$keys$domain <- check_string(given$domain, null = TRUE, arg = "domain")
  keyed$keys$target <- if (is.atomic(target) && !is.null(target)) {
    as_labels(target, plain_spelling)
  } else {
    target
  }
  keyed
}

# Returns `data`, with a column for `weights` that came as a vector, and its checked `keys`. Those
# not `given` are taken from `known`, the keys of a fit, where `data` has their columns.
read_keys <- function(data, given, known = list(), arg = "new_data") {
  cluster <- given$cluster
  weights <- given$weights
  if (!isFALSE(cluster)) {
    check_columns(cluster, "names of columns, FALSE or NULL")
  }
  if (!is.null(weights) && !rlang::is_string(weights)) {
    if (!is.numeric(weights) || length(weights) != nrow(data) || is.matrix(weights)) {
      abort_argument(weights, "weights", "the name of a column, or a vector of each row's number")
    }
    data[["(weights)"]] <- weights
    weights <- "(weights)"
  }
  inherited <- function(key) if (!is.character(key) || all(key %in% names(data))) key
  keys <- list(
    cluster = cluster %||% inherited(known$cluster),
    time = check_string(given$time, null = TRUE, arg = "time") %||%
      if (!isFALSE(cluster)) inherited(known$time),
    by = check_columns(given$by, "names of columns, or NULL", "by"),
    weights = weights %||% case_weights_column(data, arg) %||% inherited(known$weights)
  )
  require_columns(data, c(key_columns(keys), keys$by), arg)
  data <- data[!is_case_weights(data) | names(data) %in% keys$weights]
  if (!is.null(known$weights) && is.null(keys$weights)) {
    inform_tlnp(
      "weights",
      "The detector has weights and {.arg {arg}} has none, so its rows count equally."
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
  x
}

is_case_weights <- function(data) {
  vapply(data, inherits, NA, "hardhat_case_weights")
}

case_weights_column <- function(data, arg) {
  found <- names(data)[is_case_weights(data)]
  if (length(found) > 1) {
    abort_tlnp(
      "columns",
      "{.arg {arg}} has the case weights {.val {found}}. Name one in {.arg weights}."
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
    "columns",
    paste("The {.arg {key}} column {.val {name}} of {.arg {arg}}", problem),
    i = remedy
  )
}

check_key_complete <- function(key, name, arg, gaps) {
  if (any(gaps)) {
    abort_key(key, toString(name), arg, "has missing values.", "Fill them in, or drop those rows.")
  }
}

read_weights <- function(frame, name, arg) {
  if (is.null(name) || !name %in% names(frame)) {
    return(rep(1, nrow(frame)))
  }
  x <- single_column(frame[[name]], name, arg)
  weights <- if (!holds_labels(x) && is.numeric(unclass(x))) as.double(unclass(x)) else NA
  weights[if (anyNA(weights)) blank_rows(frame)] <- 0
  if (!isTRUE(all(weights >= 0 & weights < Inf))) {
    problem <- "must hold finite numbers of 0 or more."
    abort_key("weights", name, arg, problem, "Give a row 0 to leave it out.")
  }
  weights
}

read_times <- function(x, name, arg) {
  x <- single_column(x, name, arg)
  if (is.ordered(x) || !holds_labels(x)) {
    return(if (is.ordered(x)) as.double(x) else column_values(x))
  }
  seconds <- as.double(parse_times(as.character(x), "UTC"))
  if (!all(is.na(as_labels(x[is.na(seconds)])))) {
    remedy <- "Convert it with {.fn as.Date}, {.fn as.POSIXct} or {.fn ordered}."
    abort_key("time", name, arg, "is text with no plain order.", remedy)
  }
  seconds
}
