# One search for units: subjects and blocks among some rows, and which of the two the folds follow.

# What the tests share: the rows that are `judged`, the `ranked` `sample` of them, and the rows that
# are `placed` in the units. A `stratum` is a group, or one of a few series.
new_search <- function(rows, judged, placed, subjects) {
  frame <- rows$frames[[1]]
  times <- names(rows$clocks)[tells_time(rows$clocks)]
  others <- setdiff(names(frame), c(rows$compared, key_columns(rows$keys), rows$keys$by, times))
  others <- Filter(
    function(name) is.atomic(frame[[name]]) && !is.array(frame[[name]]),
    utils::head(others, 50)
  )
  # Not at even steps, which would take one row of each subject in a large table.
  sample <- judged[scattered(length(judged)) < likeness_constants$rows / length(judged)]
  stratum <- rows$table$group
  stacked <- if (!isTRUE(subjects$renewal < 1)) stacked_column(rows, sample, others)
  series <- if (isTRUE(subjects$renewal < 1)) {
    subjects$id
  } else if (!is.null(stacked)) {
    cluster_ids(rows, stacked)
  }
  if (!is.null(series)) {
    stratum <- as.integer(vctrs::vec_group_id(vctrs::data_frame(group = stratum, series = series)))
  }
  search <- mget(c("rows", "judged", "placed", "sample", "stratum", "stacked"))
  c(search, list(ranked = rank_rows(rows, sample, stratum, others)))
}

# The column, if any, whose few values stand one after another: machines, sites or kinds of row.
stacked_column <- function(rows, sample, others) {
  columns <- c(others, evenly(rows$compared, likeness_constants$columns))
  some <- user_rows(rows, evenly(sample, 1000), setdiff(columns, names(rows$clocks)))
  stacks <- function(x) {
    runs <- if (is.atomic(x) && !is.array(x)) attr(vctrs::vec_identify_runs(x), "n") else 0
    if (runs <= 100 && (runs < fewest_units || are_few_words(x)) && is_grouped(x)) runs else 0
  }
  counts <- vapply(some, stacks, 0)
  if (any(counts > 1)) names(which.max(counts))
}

# The `ids` of each row's unit, subject and block, and the account of the `units`.
search_units <- function(search, subjects, known) {
  rows <- search$rows
  noticed <- if (is.null(subjects) && is.null(rows$keys$cluster)) notice_subjects(search)
  if (!is.null(noticed$id)) {
    subjects <- noticed
  }
  if (!is.null(subjects) && calibrates_on_later_rows(rows, subjects)) {
    subjects$renewal <- 0
  }
  blocks <- find_blocks(search, subjects, known)
  if (is.null(subjects) && !is.null(blocks$clock) && !isFALSE(rows$keys$cluster)) {
    subjects <- find_runs(search, blocks)
  }
  by_subject <- splits_by_subject(search, subjects, blocks)
  same <- recurring_columns(search, noticed, subjects, blocks)
  absent <- rep(NA_integer_, nrow(rows$table))
  unit <- (if (by_subject) subjects$id else blocks$id) %||% absent
  kind <- if (by_subject) {
    subjects$kind
  } else if (is.null(blocks$clock)) {
    "neighbours"
  } else {
    "time"
  }
  units <- list(kind = "rows", subject = subjects$columns, renewal = subjects$renewal, same = same)
  if (!anyDuplicated(unit[search$placed], incomparables = NA) && !isTRUE(subjects$renewal > 0)) {
    return(list(ids = list(absent, absent, absent), units = units))
  }
  units[c("kind", "memories", "clock")] <- list(kind, blocks$memories, blocks$clock)
  units$identifiers <- if (by_subject && !is.null(subjects$columns)) {
    subject_identifiers(search, subjects)
  }
  units$run <- if (!by_subject) blocks$run
  if (isTRUE(blocks$memory > 0)) {
    units[c("span", "rows")] <- blocks[c("span", "rows")]
  }
  ids <- list(unit = unit, subject = subjects$id %||% absent, block = blocks$id %||% absent)
  list(ids = ids, units = units)
}

# The columns that a user might take for units, and whose values the guarantee takes to recur.
recurring_columns <- function(search, noticed, subjects, blocks) {
  rows <- search$rows
  values <- function(name) user_rows(rows, search$sample, name)[[1]]
  is_numbered <- function(name) holds_labels(values(name)) && !are_few_words(values(name))
  has_few <- function(name) {
    vctrs::vec_unique_count(values(name)) %in% 2:(likeness_constants$values - 1)
  }
  unique(c(
    if (isTRUE(subjects$renewal < 1)) subjects$columns,
    noticed$recurring,
    Filter(is_numbered, setdiff(search$stacked, rows$keys$by)),
    if (is.null(blocks)) {
      Filter(has_few, names(rows$clocks)[tells_time(rows$clocks)])
    }
  ))
}

# Whether the rows named for calibration are a period in which most subjects go on. Those cannot be
# held out whole, and the user asks about their later rows.
calibrates_on_later_rows <- function(rows, subjects) {
  target <- which(rows$table$domain == 0)
  named <- rows$table$named[target]
  clock <- rows$keys$time %||% if (is.null(rows$keys$cluster)) names(which(rows$clocks != "row"))
  id <- subjects$id[target]
  clock <- setdiff(clock, subjects$columns)
  is_period <- function(name) is_grouped(named[order(clock_times(rows, name)[target], named)])
  any(named) &&
    mean(id[!named] %in% stats::na.omit(id[named])) > 0.5 &&
    any(vapply(clock, is_period, NA))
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
  if (!anyDuplicated(subjects$id[search$placed], incomparables = NA)) {
    return(FALSE)
  }
  if (subjects$renewal < 1 || (is.character(keys$cluster) && is.null(keys$time))) {
    return(subjects$renewal == 1)
  }
  likeness <- subjects$likeness %||%
    likeness_by_keys(search$ranked, list(as.double(subjects$id[search$sample])), 1)["together", ]
  likeness > blocks$likeness
}
