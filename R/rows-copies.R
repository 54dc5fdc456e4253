# Rows that are the same: copies within the target, and the target's rows in a source. They are
# compared in the columns and to the digits that both have. Discrete data repeats by nature, so only
# rows that chance would not repeat are evidence.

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

# The distinct rows: each row's `id` among them, and for each its `chance`, the number of matches
# that as many new rows would hold. That takes the halves of the columns as independent, and is the
# greater of two ways to halve them.
distinct_rows <- function(hash) {
  id <- vctrs::vec_group_id(whole_hash(hash))
  hash <- slice_rows(hash, !duplicated(id))
  others <- function(half) {
    same <- vctrs::vec_group_id(half)
    tabulate(same)[same] - 0.5
  }
  halved <- pmax(
    others(hash$a + hash$b) * others(hash$c + hash$d),
    others(hash$a + hash$c) * others(hash$b + hash$d)
  )
  list(id = as.integer(id), chance = halved / nrow(hash))
}

# A row such as all zeros, which is far more frequent than nearly all others.
is_common <- function(counts) {
  counts > max(10, 5 * -sort(-c(counts, rep(0, 5)), partial = 5)[5])
}

is_distinctive <- function(distinct, counts) {
  counts > 0 & distinct$chance < 0.1 & !is_common(counts)
}

# For each row, the first of the rows that it is a copy of.
first_copies <- function(table) {
  first <- seq_len(nrow(table))
  # Very many of each of a few rows are a discrete column with its transforms.
  count <- vctrs::vec_unique_count(whole_hash(table$hash))
  if (count == nrow(table) || count < nrow(table) / 25) {
    return(first)
  }
  distinct <- distinct_rows(table$hash)
  for (rows in split(first, table$abnormal)) {
    id <- distinct$id[rows]
    counts <- tabulate(id, length(distinct$chance))
    telling <- is_distinctive(distinct, counts)
    repeated <- sum(counts[telling] > 1)
    by_chance <- sum(0.02 + 5 * distinct$chance[telling])
    if (
      sum(telling) >= 0.3 * sum(counts > 0) &&
        repeated >= max(min(3, sum(telling)), 2, by_chance)
    ) {
      copied <- !is_common(counts)[id]
      first[rows[copied]] <- rows[match(id, id)][copied]
    }
  }
  first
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
    table$hash <- if (identical(columns, rows$compared)) table$hash else hash_table(rows, columns)
    overlapping_rows(table)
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
    vapply(
      .subset(frame, rows$compared),
      function(x) if (anyNA(x)) mean(is.na(slice_rows(x, chosen))) else as.double(is.null(x)),
      0
    )
  })
  alike <- lapply(gaps[-1], function(source) rows$compared[abs(source - gaps[[1]]) < 0.25])
  Filter(length, unique(c(list(rows$compared), alike)))
}

overlapping_rows <- function(table) {
  in_source <- table$domain > 0
  whole <- whole_hash(table$hash)
  if (!any(whole[in_source] %in% whole[!in_source])) {
    return(integer())
  }
  distinct <- distinct_rows(table$hash)
  count <- function(chosen) tabulate(distinct$id[chosen], length(distinct$chance))
  shared <- count(in_source) > 0
  dropped <- numeric(length(shared))
  for (class in c(FALSE, TRUE)) {
    counts <- count(!in_source & table$abnormal == class)
    telling <- is_distinctive(distinct, counts) & !is_common(count(TRUE))
    found <- sum(shared[telling])
    if (found > 0 && found >= max(min(3, 0.1 * sum(telling)), 5 * sum(distinct$chance[telling]))) {
      # Where most of the target is there, so are its rows that nature repeats too.
      dropped <- replace(dropped + counts * (found > sum(telling) / 2), telling, Inf)
    }
  }
  id <- distinct$id[in_source]
  from_last <- rev(vctrs::vec_rank(rev(id), ties = "sequential") - vctrs::vec_rank(rev(id)))
  which(in_source)[from_last < dropped[id]]
}
