# Events: what the monitor counts, and their shares in the reference.

# An event is something that a row shows or does not: for numbers, lying beyond each cut or in the
# middle half; for labels, being in each bin; then being missing, and repeating the last row's
# value.
event_names <- c(rep("distribution", 9), "missing", "repeats")

# The bins of numbers that make up each event.
number_events <- vapply(
  c(lapply(1:7, seq_len), list(9, 4:6, 10)),
  function(bins) as.double(1:10 %in% bins),
  numeric(10)
)

# A row's code is its bin, plus 10 if it repeats the row before, plus 20 if its label is rare. That
# takes the place of the ninth bin where many labels share the bins.
events_in_code <- function(binning) {
  by_bin <- if (is.null(binning$cuts)) diag(10) else number_events
  events <- cbind(rbind(by_bin, by_bin), rep(0:1, each = 10))
  if (!is.null(binning$known)) {
    events <- rbind(events, events)
    events[, 9] <- rep(0:1, each = 20)
  }
  events
}

event_shares <- function(codes, binning, sample) {
  cells <- sample$cells %||% cell_sample(sample)
  events <- events_in_code(binning)
  count <- length(cells$weight)
  places <- cells$cell + count * (codes - 1L)
  by_code <- if (is.null(sample$weight)) {
    tabulate(places, count * nrow(events))
  } else {
    replace(numeric(count * nrow(events)), sort(unique(places)), rowsum(sample$weight, places))
  }
  share_summary(matrix(by_code, count, nrow(events)) %*% events, cells)
}

# A sample with a row for each set of rows that share their units, or one for all if they are
# simple. It has the `cell` of each row, and the `size` that the rows are worth if independent.
cell_sample <- function(sample) {
  weights <- weights_of(sample)
  cell <- if (is_simple(sample)) rep(1L, length(weights)) else cells_of(sample)
  first <- match(seq_len(max(cell, 0)), cell)
  list(
    score = first,
    weight = rowsum(weights, cell)[, 1],
    block = sample$block[first],
    subject = sample$subject[first],
    renewal = sample$renewal,
    memories = sample$memories,
    cell = cell,
    size = kish_size(weights)
  )
}

# From the events' `totals` by cell: each one's `share`, and the `inflation` of its variance by the
# units, which they tell with `freedom` degrees. A slow series has shown less of its levels, and
# those have `level_freedom`.
share_summary <- function(totals, cells) {
  if (length(cells$cell) == 0) {
    return(NULL)
  }
  size <- cells$size
  share <- pmin(colSums(totals) / sum(cells$weight), 1)
  if (length(cells$weight) == 1) {
    return(list(share = share, size = size, inflation = 1 + 0 * share, freedom = Inf))
  }
  residuals <- (totals - outer(cells$weight, share)) / sum(cells$weight)
  spread <- sum_variance(residuals, cells)
  freedom <- level_freedom <- max(min(spread$freedom), 1)
  if (!is.null(cells$block)) {
    # A stream goes on through many blocks, so their likeness counts at every lag.
    alike <- pmin(neighbour_correlation(rowsum(residuals, cells$block)), 0.8)
    spread$variance <- spread$variance / (1 - alike)
    level_freedom <- max(min(freedom * (1 - mean(alike)), cells$memories / 3), 1)
  }
  inflation <- pmax(spread$variance * size / pmax(share * (1 - share), 1e-9), 1)
  # An event that these rows all but never show would come in runs like the column's rarest.
  rare <- pmin(share, 1 - share) * size < 10
  inflation[rare] <- pmax(inflation[rare], min(inflation[!rare], max(inflation)))
  list(
    share = share,
    size = size,
    inflation = inflation,
    freedom = freedom,
    level_freedom = level_freedom
  )
}
