# Every table that users pass becomes a plain data frame here, without a copy of its columns.

is_matrix <- function(x) {
  is.matrix(x) || (isS4(x) && inherits(x, "Matrix"))
}

check_table <- function(x, arg) {
  if (missing(x)) {
    abort_tlnp("argument", "{.arg {arg}} is missing. Give a data frame.")
  }
  if (!is.data.frame(x) && !(is.matrix(x) && is.atomic(x)) && !inherits(x, "Matrix")) {
    abort_argument(x, arg, "a data frame or a matrix")
  }
  x
}

column_names <- function(x) {
  names <- as_text((if (is_matrix(x)) colnames(x) else names(x)) %||% character(ncol(x)))
  unnamed <- is.na(names) | names == ""
  names[unnamed] <- paste0("V", which(unnamed))
  names
}

as_frame <- function(x, arg, ...) {
  check_dense(check_table(x, arg), ...)
  names <- column_names(x)
  repeated <- unique(names[duplicated(names)])
  if (length(repeated) > 0) {
    abort_tlnp(
      "columns",
      "{.arg {arg}} has several columns named {.val {repeated}}.",
      i = "Rename or drop them."
    )
  }
  if (inherits(x, "Matrix")) {
    x <- as.matrix(x)
  }
  columns <- if (is.matrix(x)) {
    lapply(seq_along(names), function(j) unname(x[, j]))
  } else {
    .subset(x, seq_along(names))
  }
  vctrs::new_data_frame(stats::setNames(columns, names), n = nrow(x))
}

# An unnamed matrix must have `width` columns.
require_columns <- function(x, needed, arg, width = length(needed)) {
  absent <- setdiff(needed, column_names(x))
  if (length(absent) > 0) {
    abort_tlnp(
      "columns",
      "{.arg {arg}} lacks {cli::qty(absent)}the column{?s} {.val {absent}}.",
      i = "Columns are matched by name. Add or rename {cli::qty(absent)}{?it/them}."
    )
  }
  # Without names, a further column could be anywhere.
  if (is_matrix(x) && is.null(colnames(x)) && ncol(x) != width) {
    abort_tlnp(
      "columns",
      "{.arg {arg}} has {ncol(x)} unnamed columns, and {width} are needed.",
      i = "Name the columns, or pass the predictors alone."
    )
  }
}

# A frame of the `needed` columns, or a matrix that has them, which is not copied.
select_columns <- function(x, needed, arg, width) {
  names <- if (is.data.frame(x)) names(x)
  # These checks take longer than scoring a row does, and plain names need none.
  if (anyNA(match(needed, names)) || anyDuplicated.default(names)) {
    require_columns(x, needed, arg, width)
    if (is_matrix(x)) {
      return(x)
    }
    x <- as_frame(x, arg)
  }
  vctrs::new_data_frame(.subset(x, needed), nrow(x))
}

table_column <- function(x, name) {
  position <- match(name, column_names(x))
  if (is_matrix(x)) x[, position] else x[[position]]
}

slice_rows <- function(x, rows) {
  if (is_matrix(x)) x[rows, , drop = FALSE] else vctrs::vec_slice(x, rows)
}

# A named list of tables, from whatever `source` may be.
as_source_list <- function(source) {
  if (is.null(source)) {
    return(list())
  }
  if (!is.list(source) || is.data.frame(source)) {
    return(list(source = check_table(source, "source")))
  }
  source <- lapply(source, identity)
  names <- rlang::names2(source)
  names[names == ""] <- paste0("source", which(names == ""))
  stats::setNames(lapply(source, check_table, "source"), names)
}

source_label <- function(name) {
  if (name == "source") name else paste0("source$", name)
}

# Those of the columns that the frame lacks, or that hold no value.
empty_columns <- function(frame, columns) {
  is_empty <- function(x) is.null(x) || (is.atomic(x) && anyNA(x) && all(is.na(x)))
  columns[vapply(.subset(frame, columns), is_empty, NA)]
}

# The rows with no value at all, as a spreadsheet leaves them. In a table of under four columns, any
# row may have only gaps, so only those at the end count.
blank_rows <- function(frame) {
  rows <- seq_len(nrow(frame))
  columns <- .subset(frame, names(frame) != "(weights)")
  for (x in columns) {
    if (length(rows) > 0 && is_summarised(x)) {
      rows <- rows[if (holds_labels(x)) x[rows] %in% c(NA, "") else is.na(x[rows])]
    }
  }
  if (length(columns) >= 4) rows else rows[rev(seq_along(rows)) + rows == nrow(frame) + 1]
}
