# Events: what the monitor counts, and how their shares in two sets of rows are compared.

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

# The weight of the rows with each event, for each `part` of the rows from 1 on.
event_totals <- function(binned, binning, part, weights = NULL) {
  bins <- reference_constants$bins
  parts <- max(part, 0)
  total <- function(cell, cells) {
    if (is.null(weights)) {
      tabulate(cell, cells)
    } else {
      rowsum(c(weights, numeric(cells)), c(cell, seq_len(cells)))[, 1]
    }
  }
  events <- if (binning$kind == "category") diag(bins) else number_events
  cbind(
    matrix(total(part + parts * (binned$bin - 1L), parts * bins), parts, bins) %*% events,
    unname(total(part + parts * binned$repeats, 2 * parts)[parts + seq_len(parts)])
  )
}

event_shares <- function(binned, binning, sample) {
  cells <- sample$cells %||% cell_sample(sample)
  share_summary(event_totals(binned, binning, cells$cell, sample$weight), cells)
}

# A sample with a row for each set of rows that share their units, or one for all if there are none.
# It has the `cell` of each row, and the `size` that the rows are worth if independent.
cell_sample <- function(sample) {
  weights <- weights_of(sample)
  cell <- if (is.null(sample$unit)) rep(1L, length(weights)) else cells_of(sample)
  first <- match(seq_len(max(cell, 0)), cell)
  list(
    score = first,
    weight = rowsum(weights, cell)[, 1],
    block = sample$block[first],
    subject = sample$subject[first],
    renewal = sample$renewal,
    cell = cell,
    size = kish_size(weights)
  )
}

# From the events' `totals` by cell: each one's `share`, and the `inflation` of its variance by the
# units, which they tell with `freedom` degrees.
share_summary <- function(totals, cells) {
  if (length(cells$cell) == 0) {
    return(NULL)
  }
  size <- cells$size
  share <- pmin(colSums(totals) / sum(cells$weight), 1)
  if (length(cells$weight) == 1) {
    return(list(share = share, size = size, inflation = 1 + 0 * share, freedom = Inf))
  }
  spread <- sum_variance((totals - outer(cells$weight, share)) / sum(cells$weight), cells)
  inflation <- pmax(spread$variance * size / pmax(share * (1 - share), 1e-9), 1)
  # An event that these rows all but never show would come in runs like the column's rarest.
  rare <- pmin(share, 1 - share) * size < 10
  inflation[rare] <- pmax(inflation[rare], min(inflation[!rare], max(inflation)))
  list(share = share, size = size, inflation = inflation, freedom = max(min(spread$freedom), 1))
}

# 1 where a period has clearly more of an event than the `reference` allows at any `prevalence`, -1
# where it has clearly less, and else 0. The part `rising` of the `tail` goes to the first.
compare_shares <- function(events, reference, prevalence, tail, rising = 0.5) {
  normal <- reference$normal
  by_event <- function(x) matrix(x, nrow(events$count), ncol(events$count), byrow = TRUE)
  share <- events$count / events$rows
  size <- pmax(events$rows / pmax(events$inflation, by_event(normal$inflation)), 1)
  exceeds <- function(side, part) {
    scores <- lapply(unique(prevalence), function(abnormal_share) {
      mixed <- mix_classes(reference, abnormal_share, side)
      side * share_difference(share, size, by_event(mixed$share), by_event(mixed$size))
    })
    do.call(pmin, scores) > stats::qt(part * tail, normal$freedom, lower.tail = FALSE)
  }
  exceeds(1, rising) - exceeds(-1, 1 - rising)
}

# Abnormal rows that the reference knows nothing of may all lie on the `side` that is tested.
mix_classes <- function(reference, abnormal_share, side) {
  normal <- reference$normal
  abnormal <- reference$abnormal %||% list(share = as.double(side > 0), size = Inf, inflation = 1)
  variance <- function(class, part) part^2 * class$inflation / class$size
  list(
    share = (1 - abnormal_share) * normal$share + abnormal_share * abnormal$share,
    size = pmin(
      1 / (variance(normal, 1 - abnormal_share) + variance(abnormal, abnormal_share)),
      normal$size + abnormal$size,
      1e12
    )
  )
}

# The signed root of the likelihood ratio of two shares, which is about standard normal far into
# its tails. Half a row is first moved from the higher to the lower, for continuity.
share_difference <- function(share, size, other, other_size) {
  pooled <- (share * size + other * other_size) / (size + other_size)
  gap <- (share - pooled) * size
  gap <- sign(gap) * pmax(abs(gap) - 0.5, 0)
  term <- function(expected, excess) {
    ifelse(expected > 0, (expected + excess) * log(pmax(1 + excess / expected, 1e-300)), 0)
  }
  deviance <- term(pooled * size, gap) +
    term((1 - pooled) * size, -gap) +
    term(pooled * other_size, -gap) +
    term((1 - pooled) * other_size, gap)
  sign(gap) * sqrt(pmax(2 * deviance, 0))
}
