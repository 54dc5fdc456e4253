# What the order of rows shows: whether neighbours are alike, and for how long.

# Standardised ranks of the first rows, with a column for each of up to 100 that vary. The columns
# that the rows are sorted by are left out, as they are alike in neighbours for that reason alone.
ordered_ranks <- function(rows, chosen, columns = rows$compared, most = 20000) {
  columns <- columns[unique(round(seq(1, length(columns), length.out = min(length(columns), 100))))]
  frame <- slice_rows(rows$frames[[1]][columns], utils::head(chosen, most))
  labelled <- vapply(frame, holds_labels, NA)
  frame[labelled] <- lapply(frame[labelled], function(x) label_codes(outcome_labels(x)))
  found <- core_ranks(comparable_values(frame, columns), nrow(frame), new_runtime(rows$threads))
  kept <- found$informative == 1
  ranks <- if (all(kept)) found$ranks else found$ranks[, kept, drop = FALSE]
  if (!any(is_one_way(found$rises, found$falls)[kept])) {
    return(structure(ranks, keys = 0))
  }
  keys <- sort_keys(ranks)
  runs <- lapply(which(keys), function(j) vctrs::vec_identify_runs(ranks[, j]))
  run <- runs[which.min(vapply(runs, max, 0))]
  ranks <- ranks[, !keys, drop = FALSE]
  # A few large runs of one key are kinds of row, not subjects, and what differs between them is no
  # dependence.
  if (length(run) > 0 && kish_size(tabulate(run[[1]])) < 20) {
    ranks <- ranks - (rowsum(ranks, run[[1]]) / tabulate(run[[1]]))[run[[1]], , drop = FALSE]
    spreads <- sqrt(colSums(ranks^2) / (nrow(ranks) - 1))
    ranks <- sweep(ranks, 2, spreads, `/`)[, spreads > 1e-9, drop = FALSE]
  }
  structure(ranks, keys = sum(keys))
}

# Codes that rise along the rows if they are sorted by these labels.
label_codes <- function(x) {
  if (is_grouped(x)) {
    as.double(vctrs::vec_group_id(x))
  } else {
    match(x, sort(unique(x), method = "radix"))
  }
}

is_grouped <- function(x) {
  attr(vctrs::vec_identify_runs(x), "n") == vctrs::vec_unique_count(x)
}

# Missing values are last whichever way the rest is sorted.
is_one_way <- function(rises, falls) {
  rises + falls > 0 & (falls == 0 | rises <= (falls > 1))
}

# A key moves one way only among the rows that tie on the keys before it.
sort_keys <- function(ranks) {
  steps <- ranks[-1, , drop = FALSE] - ranks[-nrow(ranks), , drop = FALSE]
  keys <- logical(ncol(ranks))
  while (nrow(steps) >= 20) {
    key <- which(is_one_way(colSums(steps > 0), colSums(steps < 0)))[1]
    if (is.na(key)) {
      break
    }
    keys[key] <- TRUE
    steps <- steps[steps[, key] == 0, , drop = FALSE]
  }
  keys
}

# Half the squared step from each row to the one `lag` on. Its mean is 1 less the correlation.
rank_steps <- function(ranks, lag) {
  before <- seq_len(nrow(ranks) - lag)
  (ranks[before + lag, , drop = FALSE] - ranks[before, , drop = FALSE])^2 / 2
}

# Neighbours are set against rows some way apart, and not against any rows, so that the smooth trend
# of a sorted table does not count.
has_alike_neighbours <- function(ranks) {
  n <- nrow(ranks)
  if (n < 30 || ncol(ranks) == 0) {
    return(FALSE)
  }
  lag <- ceiling(max(n / 40, min(n / 10, 25)))
  gains <- core_neighbour_gains(ranks, lag)
  clear <- function(least, errors) gains$mean > pmax(least, errors * gains$error)
  # Each sort key makes neighbours somewhat alike in the other columns too.
  keys <- attr(ranks, "keys")
  clear(0.08 * min(max(keys, 1), 4), 4)[ncol(ranks) + 1] ||
    (keys == 0 && any(clear(0.2, 5)[seq_len(ncol(ranks))]))
}

# The first lag at which `forgotten` holds of the columns' correlations, or else a quarter of the
# rows.
memory_length <- function(ranks, forgotten) {
  lag <- 1
  while (lag < nrow(ranks) / 4 && !forgotten(1 - colMeans(rank_steps(ranks, lag)))) {
    lag <- max(lag + 1, round(1.5 * lag))
  }
  lag
}

# Blocks are four times as long as any column remembers, so that few rows lie near another block.
# But the threshold learns how much blocks differ from their number. So there are 50, unless that
# leaves the rows a block apart still much alike. `series` are interleaved in the blocks.
block_length <- function(ranks, rows, series = 1, timed = FALSE) {
  noise <- max(0.1, 3.5 / sqrt(nrow(ranks)))
  longest <- memory_length(ranks, function(correlations) all(correlations < noise))
  if (longest == 1) {
    return(1)
  }
  # What sets one series apart never fades, nor does the trend of a sorted table.
  typical <- if (series == 1 && (timed || attr(ranks, "keys") == 0)) {
    memory_length(ranks, function(correlations) mean(correlations) < 0.35)
  }
  max(min(4 * longest * series, rows / 50), typical, 1)
}

# The block of each row in order. Each cut goes to the largest of the `gaps` between neighbours near
# it, which may be where a subject ends, and never to a gap of 0.
cut_blocks <- function(gaps, length) {
  if (length < 2) {
    return(cumsum(c(1, gaps > 0)))
  }
  position <- seq_along(gaps) / length
  distance <- abs(position - round(position))
  near <- which(gaps > 0 & round(position) >= 1 & round(position) < round(max(position)))
  near <- near[order(round(position[near]), distance[near] > 0.25, -gaps[near], distance[near])]
  cumsum(c(1, seq_along(gaps) %in% near[!duplicated(round(position[near]))]))
}
