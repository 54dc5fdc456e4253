# How a column that is stored another way is brought to its `type`, which is a row of a schema.

kind_empties <- list(
  number = double(),
  time = .POSIXct(double(), "UTC"),
  duration = .difftime(double(), "secs"),
  category = character(),
  ordered = character()
)

# The one class that stands for the column's kind.
as_kind <- function(x, type, arg) {
  # The training's own class tells the time zone, and whether only dates count.
  if (type$kind == "time" && is.object(type$empty)) {
    x <- as_type(x, type, arg)
  }
  as_type(x, replace(type, "empty", kind_empties[type$kind]), arg)
}

as_type <- function(x, type, arg) {
  empty <- type$empty
  if (is_bare_number(x) && !is.array(x) && identical(empty, double())) {
    return(as.double(x))
  }
  if (is.matrix(empty)) {
    return(as_matrix_type(x, empty, type$name, arg))
  }
  if (is.null(empty) || !is_summarised(empty)) {
    return(x)
  }
  x <- single_column(x, type$name, arg)
  if (holds_labels(empty)) as_label_type(x, type) else as_number_type(x, empty, type$name, arg)
}

# The columns of a matrix are matched by name too.
as_matrix_type <- function(x, empty, name, arg) {
  named <- !is.null(colnames(empty)) &&
    !is.null(colnames(x)) &&
    ncol(empty) > 1 &&
    !anyDuplicated(colnames(empty))
  if (if (named) !all(colnames(empty) %in% colnames(x)) else NCOL(x) != ncol(empty)) {
    abort_tlnp(
      "columns",
      "The matrix {.val {name}} of {.arg {arg}} lacks the columns that it had in training.",
      i = "Give it the same ones everywhere."
    )
  }
  if (named) x[, colnames(empty), drop = FALSE] else x
}

as_label_type <- function(x, type) {
  text <- as_labels(x, identity)
  positions <- label_positions(x, type)
  known <- !is.na(positions)
  labels <- replace(text, known, type$labels[positions[known]])
  # An unseen label has no place in an order.
  labels[!known & is.ordered(type$empty)] <- NA
  if (is.character(type$empty)) {
    return(`attributes<-`(labels, attributes(type$empty)))
  }
  levels <- union(levels(type$empty), labels[!is.na(labels)])
  codes <- match(labels, levels)
  hidden <- which(labels %in% names(type$rare))
  levels[codes[hidden]] <- text[hidden]
  structure(codes, levels = levels, class = class(type$empty))
}

as_number_type <- function(x, empty, name, arg) {
  kind <- column_kind(empty)
  found <- column_kind(x)
  values <- if (found == kind) {
    if (kind == "time") time_seconds(x, empty) else column_values(x)
  } else if (all(is.na(x))) {
    rep(NA_real_, length(x))
  } else if (holds_labels(x)) {
    read_text(as.character(x), empty, name, arg)
  } else {
    abort_tlnp(
      "columns",
      "The column {.val {name}} of {.arg {arg}} is a {found}, but in training it is a {kind}.",
      i = "Give it the same type everywhere."
    )
  }
  if (kind != "number") {
    values <- values / column_values(`attributes<-`(1, attributes(empty)))
  }
  if (!is.double(empty)) {
    narrow <- suppressWarnings(as.vector(values, typeof(empty)))
    values <- if (identical(is.na(narrow), is.na(values)) && all(narrow == values, na.rm = TRUE)) {
      narrow
    } else {
      values
    }
  }
  `attributes<-`(values, attributes(unname(empty)))
}

# A time is on the date that its own clock shows, and a date starts at midnight in the training's
# time zone.
time_seconds <- function(x, empty) {
  zone <- c(attr(empty, "tzone"), "UTC")[1]
  if (inherits(empty, "Date") && !inherits(x, "Date")) {
    x <- as.Date(as.POSIXlt(x))
  } else if (inherits(x, "Date") && zone != "UTC") {
    x <- as.POSIXct(format(x), zone, format = "%Y-%m-%d")
  }
  column_values(x)
}

# Text is converted only where every value has one reading.
read_text <- function(text, empty, name, arg) {
  is_time <- column_kind(empty) == "time"
  values <- if (is_time) {
    text <- if (inherits(empty, "Date")) sub("[ T][0-9]{2}:.*", "", text, useBytes = TRUE) else text
    time_seconds(parse_times(text, c(attr(empty, "tzone"), "UTC")[1]), empty)
  } else if (column_kind(empty) == "duration") {
    parse_clock(text)
  } else {
    parse_numbers(text)
  }
  unread <- utils::head(unique(text[is.na(values) & !text %in% c(NA, "NA", "NaN", "")]), 5)
  if (length(unread) > 0) {
    abort_tlnp(
      "text_numbers",
      "The column {.val {name}} of {.arg {arg}} holds text such as {.val {unread}}, but in training
       it is a {column_kind(empty)}.",
      i = if (is_time) {
        "Convert it with {.fn as.Date} or {.fn as.POSIXct}, and their {.arg format}."
      } else {
        "Convert it to that. When reading a file, see {.arg dec} and {.arg na.strings}."
      }
    )
  }
  values
}

parse_numbers <- function(text) {
  text <- iconv(text, to = "ASCII")
  numbers <- suppressWarnings(as.numeric(text))
  replace(numbers, is.na(numbers), as.logical(text[is.na(numbers)]))
}

# The seconds in hours, minutes and seconds, as hms writes them.
parse_clock <- function(text) {
  pattern <- "^(-?)([0-9]+):([0-5][0-9]):([0-5][0-9]([.][0-9]+)?)$"
  text[!grepl(pattern, text, useBytes = TRUE)] <- NA
  part <- function(group) as.double(sub(pattern, paste0("\\1\\", group), text))
  3600 * part(2) + 60 * part(3) + part(4)
}

# ISO 8601, in the given time zone unless it ends in its own offset.
parse_times <- function(text, zone) {
  offset <- "( ?(Z|UTC|([+-])([0-9]{2}):?([0-9]{2})?))?"
  time <- "[ T]([0-9]{2}:[0-9]{2}(:[0-9.]+)?)"
  pattern <- paste0("^([0-9]{4}-[0-9]{2}-[0-9]{2})(", time, offset, ")?$")
  text[!grepl(pattern, text, useBytes = TRUE)] <- NA
  clock <- sub(pattern, "\\1 \\3", text)
  clock <- paste0(clock, substring("0000-00-00 00:00:00", nchar(clock) + 1))
  read <- function(zone) as.double(as.POSIXct(clock, zone, format = "%Y-%m-%d %H:%M:%OS"))
  part <- function(group) as.double(sub(pattern, paste0("\\70\\", group), text))
  has_offset <- nzchar(sub(pattern, "\\5", text)) & !is.na(text)
  seconds <- if (any(has_offset)) read("UTC") - 3600 * part(8) - 60 * part(9) else NA
  .POSIXct(ifelse(has_offset, seconds, read(zone)), zone)
}

# Whether every value of a character column is such a time.
is_time_text <- function(x) {
  values <- if (is.character(x)) x[!x %in% c(NA, "")]
  length(values) > 0 &&
    !is.na(parse_times(values[1], "UTC")) &&
    !anyNA(parse_times(unique(values), "UTC"))
}
