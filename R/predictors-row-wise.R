# Whether a term or a recipe step computes each row from that row alone. No chance enters: the rows
# that are tried alone are the extremes of what goes in and of what comes out, which is where a
# median, a rank or a code that was taken from the other rows shows.

# The first rows with the least value, with the greatest, and with none, in each of the columns.
extreme_rows <- function(columns) {
  unique(unlist(lapply(Filter(is.atomic, columns), function(x) {
    if (is.matrix(x)) {
      return(extreme_rows(asplit(unclass(x), 2)))
    }
    values <- if (is.character(x)) match(x, unique(x)) else as.vector(unclass(x))
    c(which.min(values), which.max(values), utils::head(which(is.na(x)), 1))
  })))
}

# A small table that stands for the whole, in its order.
probe_rows <- function(frame) {
  spread <- round(seq(1, nrow(frame), length.out = min(nrow(frame), 200)))
  slice_rows(frame, sort(union(spread, utils::head(extreme_rows(frame), 1000))))
}

# `make` turns a table into a list of columns. At most `most` rows are tried alone.
is_row_wise <- function(make, frame, most = 200) {
  attempt <- function(frame) quietly(make(frame))
  agrees <- function(frame, rows, together) {
    same_values(attempt(slice_rows(frame, rows)), lapply(together, slice_rows, rows))
  }
  together <- attempt(frame)
  if (is.null(together)) {
    return(FALSE)
  }
  is_kept <- function(j) identical(together[[j]], frame[[rlang::names2(together)[j]]])
  made <- as.list(together)[!vapply(seq_along(together), is_kept, NA)]
  alone <- utils::head(extreme_rows(c(made, frame)), most)
  batches <- c(list(rev(seq_len(nrow(frame)))), as.list(alone))
  if (!all(vapply(batches, agrees, NA, frame = frame, together = together))) {
    return(FALSE)
  }
  # New rows may have gaps where the training rows have none.
  with_blank <- slice_rows(frame, c(seq_len(nrow(frame)), NA))
  together <- attempt(with_blank)
  if (is.null(together) || is.null(attempt(slice_rows(with_blank, nrow(with_blank))))) {
    return(TRUE)
  }
  keeps_rows <- all(vapply(together, NROW, 0) == nrow(with_blank))
  keeps_rows && agrees(with_blank, nrow(with_blank), together)
}

same_values <- function(found, expected) {
  same <- function(x, y) {
    if (holds_labels(x) || holds_labels(y) || !is.atomic(x)) {
      return(identical(as.character(x), as.character(y)))
    }
    x <- as.double(unclass(x))
    y <- as.double(unclass(y))
    identical(is.na(x), is.na(y)) && all(x == y | abs(x - y) <= 1e-9 * (1 + abs(y)), na.rm = TRUE)
  }
  length(found) == length(expected) && all(mapply(same, found, expected))
}

# NULL if it fails.
quietly <- function(expr) {
  tryCatch(suppressMessages(suppressWarnings(expr)), error = function(error) NULL)
}
