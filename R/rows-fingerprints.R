# What a fit knows its training rows by, without keeping them.

short_hash <- function(hash) {
  as.integer(whole_hash(hash) %% (2^31 - 1))
}

# The hashes of rows whose values are counted in `steps`, if there are any.
hash_rows <- function(frame, columns, steps = NULL) {
  values <- comparable_values(frame, columns)
  hash_values(if (is.null(steps)) values else in_steps(values, steps), nrow(frame))
}

# A step is far wider than what single precision or six digits lose, and its ends are not round.
in_steps <- function(values, steps) {
  Map(function(x, step) floor(x / step + 0.618), values[seq_along(steps)], steps)
}

step_width <- function(x) {
  x <- sort.int(unique(x[is.finite(x)]), method = "quick")
  width <- diff(x[ceiling(c(0.25, 0.75) * length(x))]) / 4000
  if (isTRUE(width > 0 && width < Inf)) 2^round(log2(width)) else 2^-12
}

# 31 bits of the hashes of a sample of the distinctive rows, and the `share` of all that they are.
new_fingerprints <- function(rows, training) {
  rows$table <- training
  values <- lapply(stacked_values(rows, rows$compared), `[`, table_positions(rows))
  some <- evenly(seq_len(nrow(training)), 100)
  steps <- vapply(values, function(x) step_width(x[some]), 0)
  training$hash <- hash_values(in_steps(values, steps), nrow(training))
  in_target <- which(training$domain == 0)
  chosen <- c(evenly(in_target, 2000), evenly(which(training$domain > 0), 1000))
  chosen <- chosen[core_telling_rows(training$hash)[chosen]]
  list(
    columns = rows$compared,
    steps = steps,
    hashes = sort(unique(short_hash(slice_rows(training$hash, chosen)))),
    share = length(chosen) / nrow(training)
  )
}

holds_training_rows <- function(fingerprints, hash) {
  found <- sum(fingerprints$hashes %in% short_hash(hash))
  found >= max(3, 0.05 * min(length(fingerprints$hashes), fingerprints$share * nrow(hash)))
}
