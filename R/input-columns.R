#' How data is read
#'
#' The same rules hold for `data`, `source` and `new_data`, in every interface. Columns are matched
#' by name, and no row is dropped for its predictors.
#'
#' @section Predictors:
#' | Column | Read as |
#' | --- | --- |
#' | Numeric, logical, `integer64`, one-column matrix | Its value. |
#' | Factor, character | One indicator per label. Rare labels are pooled, and an unseen one joins them with a warning. |
#' | Ordered factor | The label's position among the training levels. |
#' | `Date`, `POSIXct`, `POSIXlt` | Seconds since 1970. |
#' | `difftime` | Seconds. |
#' | haven's labelled columns | The underlying value. |
#' | List, complex, raw | An error. |
#'
#' A missing number becomes the training median, and gets an indicator if training rows had any. A
#' missing label is a label of its own. Constant, duplicated and identifier-like columns are
#' ignored, and [summary()][summary.tlnp] lists them.
#'
#' Text that holds numbers (`"1,5"`, or `"?"` for missing) is an error. Convert it, or make it a
#' factor of few levels if it is a category.
#'
#' @section Scaling:
#' Columns are scaled in double precision and then stored in single.
#'
#' | `scaling` | Rule |
#' | --- | --- |
#' | `"robust"` | The distance from the median, in standard deviations, or in three times the median distance if that is less. Past 3 it grows logarithmically. |
#' | `"rank"` | Normal scores, interpolated between 25 quantiles. |
#' | `"standard"` | Z-scores over all training rows. |
#' | `"none"` | The values, cut at 1e15. |
#'
#' @section Outcome:
#' Any logical, numeric, character or factor column with two values. Rows whose outcome or domain is
#' missing are left out, and a message counts them.
#'
#' @section Limits:
#' Up to 100,000 encoded columns, 1,000 sources and 100 million training rows. A fit whose encoded
#' rows and models would need more than `memory_limit` of [tlnp_control()] is refused before
#' anything is allocated. Calibration rows and new rows are scored in pieces, so their number is
#' limited only by what R holds.
#' @name tlnp_data
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()$target
#' rows$site <- sample(c("north", "south", NA), nrow(rows), replace = TRUE)
#' rows$id <- paste0("case", seq_len(nrow(rows)))
#' summary(tlnp(y ~ ., rows))
NULL

# Strips the wrappers that do not change a column's values.
plain_column <- function(x) {
  if (inherits(x, "haven_labelled")) {
    rlang::check_installed("haven")
    return(as.vector(haven::zap_labels(x)))
  }
  if (inherits(x, "AsIs")) class(x) <- setdiff(class(x), "AsIs")
  if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
}

column_kind <- function(x, name) {
  if (is.factor(x) || is.character(x)) {
    if (is.ordered(x)) "ordered" else "category"
  } else if (inherits(x, c("Date", "POSIXct"))) {
    "time"
  } else if (inherits(x, "difftime")) {
    "duration"
  } else if (typeof(x) %in% c("double", "integer", "logical")) {
    "number"
  } else {
    abort_tlnp(c(
      "The column {.val {name}} is {.obj_type_friendly {x}}.",
      i = "Turn it into numbers or labels, or leave it out."
    ), "columns")
  }
}

# The values of a column whose kind is not "category" or "ordered".
column_numbers <- function(x, kind, name, arg) {
  found <- column_kind(x, name)
  if (found != kind) {
    if (all(is.na(x))) {
      return(rep(NA_real_, length(x)))
    }
    if (kind == "number" && found %in% c("category", "ordered")) abort_text_numbers(x, name, arg)
    abort_tlnp(c(
      "The column {.val {name}} of {.arg {arg}} is a {found}, but in training it is a {kind}.",
      i = "Give it the same type everywhere."
    ), "columns")
  }
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64")
    return(suppressWarnings(bit64::as.double.integer64(x)))
  }
  if (kind == "duration") {
    return(as.double(x, units = "secs"))
  }
  if (inherits(x, "Date")) as.double(unclass(x)) * 86400 else as.double(unclass(x))
}

# The position of each value among `labels`, which may include NA.
match_labels <- function(x, labels) {
  if (!is.factor(x)) {
    return(match(if (is.character(x)) x else outcome_labels(x), labels))
  }
  positions <- match(levels(x), labels)[x]
  positions[is.na(x)] <- match(NA, labels)
  positions
}

parses_as_number <- function(text) {
  !is.na(suppressWarnings(as.numeric(iconv(text, to = "ASCII"))))
}

# Text is taken for numbers when most of it is numbers, and either there are too many for a
# category or the rest are the usual marks of a failed import.
check_not_text_numbers <- function(x, name, arg) {
  if (!(is.character(x) || is.factor(x)) || is.ordered(x)) {
    return(invisible())
  }
  values <- setdiff(as.character(unique(x)), NA)
  parses <- parses_as_number(values)
  formatted <- grepl("^\\s*[-+]?[^[:alnum:]#-]{0,3}[0-9][0-9.,' ]*%?\\s*$", values, useBytes = TRUE)
  marks <- grepl("^\\s*([?.*-]*|#?n/?a|null|none|nan)\\s*$", values, TRUE, useBytes = TRUE)
  whole <- grepl("^[0-9]+$", values, useBytes = TRUE)
  suspect <- if (sum(parses | formatted) > 20) {
    is_code <- all(whole) && (is.factor(x) || length(values) == sum(!is.na(x)))
    mean(parses | formatted) > 0.8 && !is_code
  } else {
    is.character(x) && all(parses | formatted | marks) && sum(!marks) > 1 && !all(parses)
  }
  if (suspect) abort_text_numbers(x, name, arg)
}

abort_text_numbers <- function(x, name, arg) {
  values <- setdiff(as.character(unique(x)), NA)
  offending <- values[!parses_as_number(values)]
  shown <- utils::head(if (length(offending) > 0) offending else values, 5)
  abort_tlnp(c(
    "The column {.val {name}} of {.arg {arg}} holds numbers as text, such as {.val {shown}}.",
    i = "Convert it to numbers. When reading a file, see {.arg dec} and {.arg na.strings}."
  ), "text_numbers")
}
