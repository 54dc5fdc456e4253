# Blocks: stretches of time that are long enough to be all but independent.

# Returns each row's block as its `id`, which rises in time, or NA. `clock` is the column that gave
# the time, if the file's order did not. `span` is the usual time from one block to the next.
find_blocks <- function(search, subjects, known) {
  rows <- search$rows
  named <- rows$keys$time
  kept <- intersect(known$clock, names(rows$clocks))
  by_kind <- names(rows$clocks)[order(!tells_time(rows$clocks))]
  # The user has said that these clusters are independent, so their order is no time.
  apart <- is.character(rows$keys$cluster) && subjects$renewal == 1
  by_kind <- by_kind[!apart | tells_time(rows$clocks[by_kind])]
  clocks <- utils::head(unique(c(named, kept, by_kind)), 3)
  for (clock in clocks) {
    time <- clock_times(rows, clock)
    least_span <- if (identical(clock, known$clock)) known$span
    found <- test_times(search, time, subjects, clock)
    if (found$memory > 0 || isTRUE(least_span > 0)) {
      least_rows <- if (is.null(least_span)) known$rows
      blocks <- cut_time(search, time, found$memory, least_span, least_rows)
      return(c(blocks, found, clock = clock))
    }
  }
  if (!apart || is_stack(subjects$id[search$judged])) {
    time <- file_positions(search, subjects)
    found <- test_times(search, time, subjects)
    if (found$memory > 0) {
      return(c(cut_time(search, time, found$memory, least_rows = known$rows), found))
    }
  }
  # Rows of one moment may share more than the test can see, unless the moments are so few that
  # they are kinds of row, or new subjects already stand for their variety.
  if (!is.null(named) && !identical(subjects$renewal, 1)) {
    time <- clock_times(rows, named)
    if (vctrs::vec_unique_count(time[search$judged]) >= likeness_constants$values) {
      return(c(cut_time(search, time, 0), found, clock = named))
    }
  }
  NULL
}

# A source's rows have a time only where sites would share it, as they share their weather.
clock_times <- function(rows, name) {
  is_named <- identical(name, rows$keys$time)
  time <- from_frames(rows, function(frame, arg) {
    is_dated <- !holds_labels(frame[[name]]) || is_time_text(frame[[name]])
    shared <- arg == rows$args[1] || is_named || (tells_time(rows$clocks[[name]]) && is_dated)
    if (shared && name %in% names(frame)) {
      clock_values(frame[[name]], name, arg, rows$keys)
    } else {
      rep(NA_real_, nrow(frame))
    }
  })
  if (is_named) {
    check_key_complete("time", name, rows$args[1], !is.finite(time[rows$table$domain == 0]))
  }
  replace(time, !is.finite(time), NA)
}

# Each row's place in the file. Long series that stand one after another are taken to start
# together. A table that is sorted by class has an order only within each.
file_positions <- function(search, subjects) {
  table <- search$rows$table
  placed <- search$placed[table$domain[search$placed] == 0]
  if (is_grouped(table$abnormal[placed])) {
    placed <- placed[table$abnormal[placed] == table$abnormal[search$judged[1]]]
  }
  stacked <- Filter(
    function(id) !is.null(id) && is_stack(id[placed]),
    list(subjects$id, search$stratum)
  )
  series <- if (length(stacked) > 0) stacked[[1]][placed] else numeric(length(placed))
  replace(rep(NA_real_, nrow(table)), placed, sequence(vctrs::vec_run_sizes(series)))
}

is_stack <- function(id) {
  count <- vctrs::vec_unique_count(id)
  count > 1 && length(id) >= 50 * count && is_grouped(id)
}

# The `likeness` and `memory` of the rows in order of time, and within each stratum.
test_times <- function(search, time, subjects, clock = NULL) {
  is_named <- isTRUE(clock == search$rows$keys$time)
  by_file <- is.null(clock) || !tells_time(search$rows$clocks[[clock]])
  arranged <- search$judged[order_in_time(time[search$judged])]
  times <- vctrs::vec_unique_count(time[arranged])
  renewed <- identical(subjects$renewal, 1)
  if (times < likeness_constants$values && (renewed || !is_named)) {
    # Too few to test. Named dates are periods, as new rows will have others, but plain numbers may
    # be ages or visits, which recur.
    dated <- is_named && any(tells_time(find_clocks(search$rows$frames[[1]], clock)))
    return(list(likeness = -Inf, memory = as.double(dated && times >= 5)))
  }
  # Neighbours of one subject are alike anyway, so each is seen by one row.
  seen <- arranged
  if (renewed && is_grouped(stats::na.omit(subjects$id[arranged]))) {
    seen <- arranged[!duplicated(subjects$id[arranged], incomparables = NA)]
  }
  found <- likeness_in_order(search, seen, by_file)
  found$memory <- found$memory * length(arranged) / length(seen)
  stratum <- search$stratum[arranged]
  if (!renewed && any(stratum != stratum[1])) {
    within <- likeness_in_order(search, arranged[order(stratum)], by_file)
    found$memory <- max(found$memory, within$memory * vctrs::vec_unique_count(stratum))
  }
  found
}

# Blocks are four memories long, so that few rows lie near another block. But the threshold learns
# how much blocks differ from their number, so each group has 50 if it can. Folds then
# take a `run` of several, or a model would know a held-out block from its neighbours.
cut_time <- function(search, time, memory, least_span = NULL, least_rows = NULL) {
  table <- search$rows$table
  timed <- search$placed[table$domain[search$placed] == 0 & !is.na(time[search$placed])]
  sorted <- sort(time[timed])
  shares <- tapply(rank(time[timed]), table$group[timed], function(x) diff(range(x)) + 1)
  wanted <- 4 * memory * length(timed) / length(search$judged)
  length <- min(wanted, stats::median(shares) / 50)
  block <- core_cut_blocks(diff(sorted), max(length, 4 * (memory > 0), least_rows))
  if (isTRUE(least_span > 0)) {
    spanned <- as.integer(vctrs::vec_group_id((sorted - sorted[1]) %/% least_span))
    block <- if (max(spanned) < max(block)) spanned else block
  }
  starts <- sorted[!duplicated(block)]
  id <- findInterval(time, starts)
  id[which(id == 0 | time > sorted[!duplicated(block, fromLast = TRUE)][pmax(id, 1)])] <- NA
  list(
    id = id,
    span = stats::median(diff(starts)),
    rows = length(sorted) / length(starts),
    run = min(ceiling(wanted * length(starts) / length(sorted) / 2), 5),
    memories = if (wanted > length) core_memories(search$ranked$ranks, id[search$sample])
  )
}
