# Rows that are the same: copies within the target, and the target's rows in a source. They are
# compared in the columns and to the digits that both have. copies.h has the rules.

hash_values <- function(values, n) {
  vctrs::new_data_frame(core_row_keys(values, n))
}

# The hashes of the table's rows, where a rounded copy has that of its original.
hash_table <- function(rows, columns) {
  values <- stacked_values(rows, columns)
  n <- sum(vapply(rows$frames, nrow, 0))
  slice_rows(hash_values(values, n), core_unrounded_rows(values, n)[table_positions(rows)])
}

# The values of all frames' rows. A source that lacks a matrix has one gap in its place.
stacked_values <- function(rows, columns) {
  by_frame <- lapply(rows$frames, comparable_values, columns)
  lapply(seq_len(min(lengths(by_frame))), function(j) {
    unlist(lapply(by_frame, `[[`, j), use.names = FALSE)
  })
}

# Doubles that are equal where the values are, however those are stored.
comparable_values <- function(frame, columns) {
  frame[setdiff(columns, names(frame))] <- list(rep(NA, nrow(frame)))
  values <- .subset(frame, columns)
  other <- !vapply(values, function(x) is.double(x) && is.null(attributes(x)), NA)
  values[other] <- lapply(values[other], function(x) {
    x <- plain_column(x)
    if (holds_labels(x)) {
      label_values(x)
    } else if (is.atomic(x)) {
      suppressWarnings(`storage.mode<-`(unclass(x), "double"))
    } else {
      rep(NA_real_, nrow(frame))
    }
  })
  unname(spread_matrices(values))
}

whole_hash <- function(hash) {
  hash$a + hash$b + hash$c + hash$d
}

compare_by <- function(rows, columns) {
  if (identical(columns, rows$compared)) {
    return(rows)
  }
  rows$compared <- columns
  rows$table$hash <- hash_table(rows, columns)
  drop_empty_sources(drop_overlap(rows))
}

# Leaves the target's rows out of the sources, where they would train while they calibrate or are
# held out.
drop_overlap <- function(rows) {
  table <- rows$table
  if (all(table$domain == 0)) {
    return(rows)
  }
  overlap <- sort(unique(unlist(lapply(recorded_columns(rows), function(columns) {
    hash <- if (identical(columns, rows$compared)) table$hash else hash_table(rows, columns)
    core_overlap(hash, table$abnormal, table$domain > 0)
  }))))
  if (length(overlap) > 0) {
    inform_tlnp(
      "overlap",
      "Left out {length(overlap)} row{?s} of {.val {rows$sources[unique(table$domain[overlap])]}},
       as the target holds the same."
    )
    rows$table <- slice_rows(table, -overlap)
  }
  rows
}

# The sets of columns to compare by: all, and for each source those that it and the target recorded
# about as often. A copy may have lost the others.
recorded_columns <- function(rows) {
  gaps <- lapply(unname(split(seq_len(nrow(rows$table)), rows$table$domain)), function(members) {
    frame <- rows$frames[[rows$table$frame[members[1]]]]
    chosen <- rows$table$row[evenly(members, 2000)]
    share <- function(x) if (anyNA(x)) mean(is.na(slice_rows(x, chosen))) else as.double(is.null(x))
    vapply(.subset(frame, rows$compared), share, 0)
  })
  alike <- lapply(gaps[-1], function(source) rows$compared[abs(source - gaps[[1]]) < 0.25])
  Filter(length, unique(c(list(rows$compared), alike)))
}
