# What the order of rows shows: whether neighbours are alike, and for how long.

# Standardised ranks of the first rows, with a column for each of up to 100 that vary. The columns
# that the rows are sorted by are left out, as they are alike in neighbours for that reason alone.
ordered_ranks <- function(frame, rows, columns, most = 20000) {
  columns <- columns[unique(round(seq(1, length(columns), length.out = min(length(columns), 100))))]
  frame <- slice_rows(frame[columns], utils::head(rows, most))
  labelled <- vapply(frame, holds_labels, NA)
  frame[labelled] <- lapply(frame[labelled], function(x) label_codes(outcome_labels(x)))
  ranks <- lapply(comparable_values(frame, columns), function(x) {
    lowest <- vctrs::vec_rank(x, ties = "min", na_value = "largest")
    2L * lowest + tabulate(lowest)[lowest] - 1L
  })
  ranks <- Filter(function(x) any(x != x[1]) && !is_cycle(x), ranks)
  keys <- sort_keys(ranks)
  # A few large runs of one key are kinds of row, not subjects, and what differs between them is no
  # dependence.
  runs <- lapply(ranks[keys], vctrs::vec_identify_runs)
  run <- runs[which.min(vapply(runs, max, 0))]
  if (length(run) > 0 && kish_size(tabulate(run[[1]])) < 20) {
    ranks <- lapply(ranks, function(x) x - (rowsum(x, run[[1]]) / tabulate(run[[1]]))[run[[1]]])
  }
  varies <- vapply(ranks, function(x) any(x != x[1]), NA)
  ranks <- vapply(
    ranks[!keys & varies],
    function(x) (x - mean(x)) / stats::sd(x),
    numeric(nrow(frame))
  )
  structure(matrix(ranks, nrow(frame)), keys = sum(keys))
}

# Codes that rise along the rows if they are sorted by these labels.
label_codes <- function(x) {
  if (is_grouped(x)) {
    as.double(vctrs::vec_group_id(x))
  } else {
    match(x, sort(unique(x), method = "radix"))
  }
}

# Values that were dealt to the rows in turn, such as 1, 2, 3, 1, 2, 3.
is_cycle <- function(x) {
  period <- which(x == x[1])[2] - 1L
  isTRUE(period > 1 && period < length(x) / 4) && mean(steps_of(x, period) == 0) > 0.99
}

# diff(), which is slow for its negative indices.
steps_of <- function(x, lag = 1L) {
  before <- seq_len(length(x) - lag)
  x[before + lag] - x[before]
}

is_grouped <- function(x) {
  attr(vctrs::vec_identify_runs(x), "n") == vctrs::vec_unique_count(x)
}

# A key moves one way only among the rows that tie on the keys before it.
sort_keys <- function(ranks) {
  steps <- lapply(ranks, steps_of)
  keys <- logical(length(ranks))
  one_way <- function(step, tied) {
    # Missing values are last whichever way the rest is sorted.
    falls <- sum(tied & step < 0)
    rises <- sum(tied & step > 0)
    rises + falls > 0 && (falls == 0 || rises <= (falls > 1))
  }
  tied <- rep(TRUE, max(lengths(steps), 0))
  while (sum(tied) >= 20) {
    key <- Position(function(j) one_way(steps[[j]], tied), seq_along(steps))
    if (is.na(key)) {
      break
    }
    keys[key] <- TRUE
    tied <- tied & steps[[key]] == 0
  }
  keys
}

# Half the squared step from each of the first `pairs` rows to the one `lag` on. Its mean is 1 less
# the correlation.
rank_steps <- function(ranks, lag, pairs = nrow(ranks) - lag) {
  (ranks[seq_len(pairs) + lag, , drop = FALSE] - ranks[seq_len(pairs), , drop = FALSE])^2 / 2
}

# Neighbours are set against rows some way apart, and not against any rows, so that the smooth trend
# of a sorted table does not count.
has_alike_neighbours <- function(ranks) {
  n <- nrow(ranks)
  if (n < 30 || ncol(ranks) == 0) {
    return(FALSE)
  }
  lag <- ceiling(max(n / 40, min(n / 10, 25)))
  gains <- rank_steps(ranks, lag) - rank_steps(ranks, 1, n - lag)
  clear <- function(gains, least, errors) {
    means <- colMeans(gains)
    any(means > least & means > errors * sqrt((colMeans(gains^2) - means^2) / nrow(gains)))
  }
  # Each sort key makes neighbours somewhat alike in the other columns too.
  keys <- attr(ranks, "keys")
  clear(cbind(rowMeans(gains)), 0.08 * min(max(keys, 1), 4), 4) ||
    (keys == 0 && clear(gains, 0.2, 5))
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
