# The one test for units: whether an arrangement of the rows puts alike ones together.

likeness_constants <- list(
  # About the most rows, and the most columns, that one test reads.
  rows = 5000,
  columns = 100,
  # A column needs this many values to arrange the rows.
  values = 20,
  # The least likeness of rows with the same value that counts. One column alone needs five times
  # that.
  by_value = 0.08
)

# The standardised `ranks` of the predictors in some rows of the table, less the mean of each row's
# `stratum`. Those that the rows are `sorted` by are marked. `repeating` are the ranks of the
# columns in which many values repeat, among the predictors and the columns `others`.
rank_rows <- function(rows, chosen, stratum, others = character()) {
  measured <- setdiff(rows$compared, c(names(rows$clocks), key_columns(rows$keys)))
  columns <- union(others, evenly(measured, likeness_constants$columns))
  frame <- user_rows(rows, chosen, columns)
  labelled <- vapply(frame, holds_labels, NA)
  frame[labelled] <- lapply(frame[labelled], function(x) label_codes(as_labels(x)))
  widths <- vapply(frame, NCOL, 0)
  names <- rep(columns, widths)
  found <- core_ranks(comparable_values(frame, columns), nrow(frame), new_runtime(rows$threads))
  repeating <- which(
    found$repeated >= ifelse(rep(labelled, widths), 5, likeness_constants$values) &
      rep(widths, widths) == 1
  )
  kept <- found$informative == 1 & names %in% measured
  # A column that is mostly gaps or zeros says little, and must not drown the others.
  spreads <- found$spread[kept] / sqrt(mean(found$spread[kept]^2))
  ranks <- found$ranks[, kept, drop = FALSE] * rep(spreads, each = nrow(frame))
  roughly <- abs(crossprod(found$ranks, scale(seq_len(nrow(frame))))[kept]) > 0.9 * nrow(frame)
  list(
    ranks = center_within(ranks, stratum[chosen]),
    sorted = roughly | core_sort_keys(ranks),
    repeating = stats::setNames(lapply(repeating, function(j) found$ranks[, j]), names[repeating])
  )
}

# What sets a few kinds of row apart is no dependence.
center_within <- function(ranks, stratum) {
  if (all(stratum == stratum[1])) {
    return(ranks)
  }
  stratum <- vctrs::vec_group_id(stratum)
  ranks - (rowsum(ranks, stratum) / tabulate(stratum))[stratum, , drop = FALSE]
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

# How alike the rows with one value are, for each of the `keys`, less two standard errors: in all
# columns `together`, and in the best `alone`, where it counts a fifth.
likeness_by_keys <- function(ranked, keys, threads) {
  found <- core_likeness_by_keys(ranked$ranks, unname(keys), new_runtime(threads))
  summarise <- function(key) {
    last <- length(key$gain)
    alone <- (key$gain - 3 * key$error) / pmax(key$apart, 1)
    c(together = key$gain[last] - 2 * key$error[last], alone = max(alone[-last], 0) / 5)
  }
  vapply(stats::setNames(found, names(keys)), summarise, c(together = 0, alone = 0))
}

# The `likeness` of neighbours among the `arranged` rows of the table, and their `memory`: the
# longest stretches that are still like the next one, in rows. It is 0 for independent rows.
# An arrangement is `by_file` unless it follows real time, so the table's sorting may show in it.
# A large table is read twice: its first rows, and a sample of all.
likeness_in_order <- function(search, arranged, by_file) {
  thinned <- arranged[arranged %in% search$sample]
  if (length(thinned) == length(arranged) || length(arranged) == 0) {
    return(core_memory(search$ranked, match(arranged, search$sample), by_file))
  }
  first <- utils::head(arranged, likeness_constants$rows)
  ranked <- rank_rows(search$rows, sort(first), search$stratum)
  near <- core_memory(ranked, match(first, sort(first)), by_file)
  wide <- core_memory(search$ranked, match(thinned, search$sample), by_file)
  list(
    likeness = max(near$likeness, wide$likeness),
    memory = max(near$memory, wide$memory * length(arranged) / max(length(thinned), 1))
  )
}
