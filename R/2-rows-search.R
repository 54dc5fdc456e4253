# One search for units: subjects and blocks among some rows, and which of the two the folds follow.

# What the tests share: the rows that are `judged`, the `ranked` `sample` of them, and the rows that
# are `placed` in the units. A `stratum` is a group, or one of a few series.
new_search <- function(rows, judged, placed, subjects) {
  frame <- rows$frames[[1]]
  times <- names(rows$clocks)[rows$clocks %in% c("time", "dated")]
  others <- setdiff(names(frame), c(rows$compared, key_columns(rows$keys), rows$keys$by, times))
  others <- Filter(function(name) is.atomic(frame[[name]]), utils::head(others, 50))
  sample <- spread_out(judged, likeness_constants$rows)
  stratum <- rows$table$group
  series <- if (isTRUE(subjects$renewal < 1)) subjects$id else stacked_series(rows, sample, others)
  if (!is.null(series)) {
    stratum <- as.integer(vctrs::vec_group_id(vctrs::data_frame(group = stratum, series = series)))
  }
  ranked <- rank_rows(rows, sample, stratum, if (is.null(subjects)) others)
  mget(c("rows", "judged", "placed", "sample", "stratum", "ranked"))
}

# The column, if any, whose few values stand one after another: machines, sites or kinds of row.
stacked_series <- function(rows, sample, others) {
  columns <- c(others, spread_out(rows$compared, likeness_constants$columns))
  some <- user_rows(rows, spread_out(sample, 1000), setdiff(columns, names(rows$clocks)))
  counts <- vapply(
    some,
    function(x) {
      runs <- if (is.atomic(x) && !is.array(x)) attr(vctrs::vec_identify_runs(x), "n") else 0
      if (runs < likeness_constants$values && is_grouped(x)) runs else 0
    },
    0
  )
  if (any(counts > 1)) cluster_ids(rows, names(which.max(counts)))
}

# The `ids` of each row's unit, subject and block, and the account of the `units`.
search_units <- function(search, subjects, known) {
  rows <- search$rows
  if (is.null(subjects) && is.null(rows$keys$cluster)) {
    subjects <- notice_subjects(search)
  }
  blocks <- find_blocks(search, subjects, known)
  if (is.null(subjects) && !is.null(blocks$clock) && !isFALSE(rows$keys$cluster)) {
    subjects <- find_runs(search, blocks)
  }
  by_subject <- splits_by_subject(search, subjects, blocks)
  absent <- rep(NA_integer_, nrow(rows$table))
  unit <- (if (by_subject) subjects$id else blocks$id) %||% absent
  kind <- if (by_subject) {
    subjects$kind
  } else if (is.null(blocks$clock)) {
    "neighbours"
  } else {
    "time"
  }
  if (!anyDuplicated(unit[search$placed], incomparables = NA) && !isTRUE(subjects$renewal > 0)) {
    return(list(ids = list(absent, absent, absent), units = list(kind = "rows")))
  }
  list(
    ids = list(unit = unit, subject = subjects$id %||% absent, block = blocks$id %||% absent),
    units = list(
      kind = kind,
      subject = subjects$columns,
      renewal = subjects$renewal,
      identifiers = if (by_subject) subjects$identifiers,
      run = if (!by_subject) blocks$run,
      clock = blocks$clock,
      span = if (isTRUE(blocks$memory > 0)) blocks$span,
      rows = if (isTRUE(blocks$memory > 0)) blocks$rows
    )
  )
}

# Where the file has an order other than time's, alike runs in it stand in for unnamed subjects.
find_runs <- function(search, blocks) {
  in_file <- blocks$id[search$judged]
  if (
    any(search$stratum != 1) ||
      sum(diff(in_file) != 0, na.rm = TRUE) < 1.5 * max(in_file, na.rm = TRUE)
  ) {
    return(NULL)
  }
  time <- file_positions(search, NULL)
  found <- test_times(search, time, NULL)
  if (found$memory > 0) {
    id <- cut_time(search, time, found$memory)$id
    list(id = id, kind = "neighbours", renewal = 1, likeness = found$likeness)
  }
}

splits_by_subject <- function(search, subjects, blocks) {
  keys <- search$rows$keys
  if (!isTRUE(subjects$renewal > 0) || is.null(blocks)) {
    return(isTRUE(subjects$renewal > 0))
  }
  if (subjects$renewal < 1 || (is.character(keys$cluster) && is.null(keys$time))) {
    return(subjects$renewal == 1)
  }
  likeness <- subjects$likeness %||%
    likeness_by_keys(search$ranked, list(as.double(subjects$id[search$sample])), 1)
  likeness > blocks$likeness
}
