# What a fit knows its training rows by, without keeping them.

short_hash <- function(hash) {
  as.integer(whole_hash(hash) %% (2^31 - 1))
}

# 31 bits of the hashes of a sample of the distinctive rows, and the `share` of all that they are.
new_fingerprints <- function(training, compared) {
  in_target <- which(training$domain == 0)
  distinct <- distinct_rows(training$hash)
  telling <- is_distinctive(distinct, tabulate(distinct$id)) & distinct$chance < 0.01
  chosen <- c(evenly(in_target, 2000), evenly(which(training$domain > 0), 1000))
  chosen <- chosen[telling[distinct$id[chosen]]]
  list(
    columns = compared,
    hashes = sort(unique(short_hash(slice_rows(training$hash, chosen)))),
    share = length(chosen) / nrow(training)
  )
}

holds_training_rows <- function(fingerprints, hash) {
  found <- sum(fingerprints$hashes %in% short_hash(hash))
  found >= max(3, 0.05 * min(length(fingerprints$hashes), fingerprints$share * nrow(hash)))
}
