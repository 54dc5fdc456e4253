# What a column holds, by the rules in ?tlnp_data.

# Strips the wrappers that do not change a column's values.
plain_column <- function(x) {
  if (!is.object(x)) {
    return(x)
  }
  if (inherits(x, "haven_labelled")) {
    rlang::check_installed("haven")
    return(as.vector(haven::zap_labels(x)))
  }
  if (inherits(x, c("Period", "Duration", "Interval"))) {
    rlang::check_installed("lubridate")
    return(.difftime(as.double(x), "secs"))
  }
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64")
    return(suppressWarnings(bit64::as.double.integer64(x)))
  }
  if (inherits(x, "AsIs")) {
    class(x) <- setdiff(class(x), "AsIs")
  }
  if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
}

# Text in UTF-8. Bytes that are not valid there are spelt out, so that labels stay apart.
as_text <- function(x) {
  x <- enc2utf8(x)
  invalid <- !validUTF8(x)
  if (any(invalid)) {
    x[invalid] <- iconv(x[invalid], "UTF-8", "UTF-8", sub = "byte")
  }
  x
}

holds_labels <- function(x) {
  is.factor(x) || is.character(x)
}

column_kind <- function(x) {
  if (holds_labels(x)) {
    if (is.ordered(x)) "ordered" else "category"
  } else if (inherits(x, c("Date", "POSIXct"))) {
    "time"
  } else if (inherits(x, "difftime")) {
    "duration"
  } else {
    "number"
  }
}

# The value of each number, time or duration. The last two are in seconds.
column_values <- function(x) {
  if (column_kind(x) == "duration") {
    return(as.double(x, units = "secs"))
  }
  if (inherits(x, "Date")) as.double(unclass(x)) * 86400 else as.double(unclass(x))
}

is_bare_number <- function(x) {
  !is.object(x) && (is.numeric(x) || is.logical(x))
}

# A plain vector, or else an error.
single_column <- function(x, name, arg) {
  if (is.factor(x)) {
    return(x)
  }
  x <- plain_column(x)
  if (is.matrix(x) && ncol(x) == 1) {
    x <- x[, 1]
  }
  if (!is_summarised(x)) {
    abort_tlnp(
      "columns",
      "The column {.val {name}} of {.arg {arg}} is {.obj_type_friendly {x}}.",
      i = "Turn it into numbers or labels, or leave it out."
    )
  }
  x
}

is_summarised <- function(x) {
  !is.array(x) && typeof(x) %in% c("double", "integer", "logical", "character")
}

spread_matrices <- function(columns) {
  if (!any(vapply(columns, is.array, NA))) {
    return(columns)
  }
  spread <- function(x, name) {
    parts <- if (is.array(x)) {
      split(c(x), factor(c(col(as.matrix(x))), seq_len(NCOL(x))))
    } else {
      list(x)
    }
    stats::setNames(parts, if (length(parts) == 1) name else paste0(name, seq_along(parts)))
  }
  do.call(c, unname(Map(spread, columns, names(columns))))
}
