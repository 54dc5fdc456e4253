# The reference: summaries of each column in the target's rows. New rows are monitored and explained
# against it, so that a fit need keep no row.

reference_constants <- list(
  rows = 20000,
  bins = 10,
  # A label is named only if this many rows have it.
  label_rows = 10,
  # The most normal values that stand for one column of numbers, and about the most for all.
  typical_values = 6,
  all_typical_values = 300
)

# From some of the `rows`, which are in `table`.
new_reference <- function(schema, rows, table, prevalence) {
  previous <- table$row[previous_rows(order(table$subject, table$block, table$row), nrow(table))]
  classes <- lapply(c(normal = FALSE, abnormal = TRUE), function(class) {
    chosen <- evenly(which(table$abnormal == class), reference_constants$rows)
    sample <- sample_of(table, chosen, table$row)
    c(sample, list(row = sample$score, previous = previous[chosen], holder = table$holder[chosen]))
  })
  columns <- reference_columns(schema, rows$frames[[1]], rows$compared)
  typical_values <- min(
    max(reference_constants$all_typical_values %/% length(columns), 2),
    reference_constants$typical_values
  )
  summarise <- function(x, name) {
    normal <- classes$normal
    binning <- learn_binning(x[normal$row], weights_of(normal), normal$holder, typical_values)
    holders <- if (isTRUE(binning$hashed)) label_holders(x[normal$row], normal$holder)
    binning$known <- holders$known
    shares <- function(class, rare) {
      event_shares(code_values(x[class$row], x[class$previous], binning, rare), binning, class)
    }
    c(
      binning,
      Map(shares, classes, list(holders$rare, NULL)),
      is_clock = name %in% names(rows$clocks)
    )
  }
  list(columns = Map(summarise, columns, names(columns)), prevalence = prevalence)
}

# Each of the columns `names` as text, or as numbers or seconds.
reference_columns <- function(schema, frame, names) {
  schema <- slice_rows(schema, schema$name %in% names & schema$kind != "other")
  lapply(convert_columns(schema, frame, "new_data", as_kind), function(x) as.vector(unclass(x)))
}

# For each of `n` rows, the one that is `arranged` before it.
previous_rows <- function(arranged, n) {
  c(NA, arranged)[match(seq_len(n), arranged)]
}

# How a column's values fall into bins, by `labels`, their hashes or `cuts`, and its `typical`
# values with the `share` of the rows that each stands for.
learn_binning <- function(x, weights, holders = seq_along(x), typical_values = 1) {
  if (is.character(x)) {
    counts <- vctrs::vec_count(x, "location")
    # The most common of many labels are so in part by chance, and would seem to fall in new rows.
    hashed <- sum(!is.na(counts$key)) > reference_constants$bins - 2
    shared <- count_holders(match(x, counts$key), nrow(counts), holders) >= fewest_holders
    counts <- slice_rows(
      counts,
      shared & counts$count >= min(reference_constants$label_rows, length(x) / 2)
    )
    counts <- utils::head(slice_rows(counts, order(-counts$count)), reference_constants$bins - 2)
    return(list(
      labels = setdiff(counts$key, NA),
      hashed = hashed,
      typical = counts$key,
      share = counts$count / sum(counts$count)
    ))
  }
  known <- is.finite(x)
  steps <- (seq_len(typical_values) - 0.5) / typical_values
  shares <- c(0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, steps)
  quantiles <- if (any(known)) {
    core_disguise(matched_cut(new_sample(x[known], weights[known]), 1 - shares)$score, x, holders)
  } else {
    rep(NA_real_, length(shares))
  }
  typical <- rle(if (mean(known) > 0.5) quantiles[-(1:7)] else NA_real_)
  list(
    cuts = quantile_cuts(quantiles[1:7]),
    typical = typical$values,
    share = typical$lengths / sum(typical$lengths)
  )
}

# The outer two lie well beyond the usual range. Each cut leaves its ties on the side of the middle,
# so that a column of few values keeps them apart.
quantile_cuts <- function(quantiles) {
  quantiles[is.na(quantiles)] <- 0
  beyond <- quantiles[5] / 2 - quantiles[3] / 2
  cuts <- c(quantiles[1] - 2 * beyond, quantiles[c(2:4, 4:6)], quantiles[7] + 2 * beyond)
  cummax(cuts + rep(c(-1, 1), each = 4) * (1e-9 * abs(cuts) + 1e-300))
}

# The hashes of the `known` labels, which enough units have. A row's own is `rare` if it would not
# be known without the row's unit, which is how new rows will find theirs.
label_holders <- function(x, unit) {
  labels <- unique(x[!is.na(x)])
  label <- match(x, labels)
  counts <- count_holders(label, length(labels), unit)
  list(
    known = sort(label_hashes(labels[counts >= fewest_holders])),
    rare = counts[label] %in% seq_len(fewest_holders)
  )
}

# The code of each value: see events_in_code(). The last bin is for gaps. `before` has the value
# of the row before each.
code_values <- function(x, before, binning, rare = NULL) {
  bins <- reference_constants$bins
  if (isTRUE(binning$hashed)) {
    labels <- unique(x)
    hashes <- label_hashes(labels)[match(x, labels)]
    bin <- hashes %% (bins - 1) + 1
    rare <- rare %||% if (!is.null(binning$known)) !hashes %in% binning$known & !is.na(x)
  } else if (is.null(binning$cuts)) {
    bin <- match(x, binning$labels, bins - 1)
  } else {
    bin <- findInterval(x, binning$cuts) + 1L
  }
  repeats <- if (is.null(before)) FALSE else (x == before) %in% TRUE
  replace(bin, is.na(x), bins) + bins * (repeats + 2 * (rare %||% FALSE))
}
