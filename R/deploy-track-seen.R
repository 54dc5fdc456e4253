# What a tracker remembers of its latest rows, so that it counts none twice: a `hash` of each with
# its time, and its `cell` among its group's counts, plus 6 if it came too early to move anything.
# `until` is the latest time.

most_rows_remembered <- 1e5

row_identities <- function(fit, frame, time) {
  frame[[fit$keys$time]] <- time
  columns <- c(fit$schema$name[fit$schema$role != "other"], fit$keys$time, fit$keys$by)
  whole_hash(hash_rows(frame, intersect(sort(unique(columns), method = "radix"), names(frame))))
}

# The place in `seen` of each row that the tracker has had before, or NA.
find_seen <- function(seen, rows, time, calibration) {
  if (is.null(seen) || all(time > seen$until)) {
    return(rep(NA_integer_, length(time)))
  }
  # Of equal rows, those that still wait for their outcome come first.
  waiting_first <- order(!as.integer(seen$cell) %% 3 == 0)
  at <- waiting_first[match(numbered(rows$hash), numbered(seen$hash[waiting_first]))]
  had_outcome <- as.integer(seen$cell[at]) %in% which(cell_outcomes < 2)
  # Where rows are often equal, the latest time may bring more of them.
  often_equal <- mean(duplicated(calibration$normal$score)) > 0.01
  further <- often_equal & time == seen$until & (had_outcome | rows$outcome == 2)
  twice <- (had_outcome & !further) | (is.na(at) & time < seen$marks[1])
  if (any(twice)) {
    abort_tlnp(
      "overlap",
      "{sum(twice)} row{?s} of {.arg new_data} {?was/were} tracked with an outcome before, or
       {?is/are} too old to tell.",
      i = "Give only new rows, and those whose outcome has come since."
    )
  }
  replace(at, further, NA)
}

# Takes in the outcomes of the rows that were seen `before`, and leaves the `rows` to track. Those
# that moved the threshold only tell what later rows are likely to be. Those that did not are
# tracked anew, unless only the alarms among them have come again.
take_back <- function(tracked, rows, before) {
  cell <- as.integer(tracked$seen$cell[before])[seq_along(before)]
  anew <- !is.na(before) & cell > 6 & any(cell[!is.na(before)] == 9)
  old <- (cell - 1) %% 6 + 1
  new <- replace(old - 2 + rows$outcome, anew, 0)
  for (group in unique(rows$group[!is.na(before)])) {
    at <- !is.na(before) & rows$group == group
    tracked$counts[[group]] <- tracked$counts[[group]] + tabulate(new[at], 6) - tabulate(old[at], 6)
  }
  if (!all(is.na(before))) {
    known <- !is.na(before) & rows$outcome < 2
    tracked$seen$cell[before[known]] <- as.raw(new[known])
    kept <- !seq_along(tracked$seen$hash) %in% before[anew]
    tracked$seen[c("hash", "cell")] <- lapply(tracked$seen[c("hash", "cell")], `[`, kept)
  }
  list(tracked = tracked, rows = slice_rows(rows, is.na(before) | anew))
}

# Equal hashes are told apart by their turn.
numbered <- function(hash) {
  hash + vctrs::vec_rank(hash, ties = "sequential") - vctrs::vec_rank(hash)
}

# Every thousandth row's time `marks` how far the remembered rows go back.
remember <- function(seen, hash, cell, time) {
  count <- (seen$count %||% 0) + seq_along(hash)
  marks <- c(seen$marks %||% -Inf, time[count %% 1000 == 0])
  kept <- most_rows_remembered + 1000
  list(
    hash = utils::tail(c(seen$hash, hash), kept),
    cell = utils::tail(c(seen$cell, as.raw(cell)), kept),
    count = max(count, seen$count, 0),
    until = max(seen$until, time, -Inf),
    marks = utils::tail(marks, most_rows_remembered / 1000 + 1)
  )
}
