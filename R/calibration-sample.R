# A sample of scored rows. Its `weight` is NULL where all rows count the same, and its `unit` NULL
# where they are independent. Rows in time also have a `block`, which may be crossed with a
# `subject` whose differences count by the share `renewal`. Their series may span few `memories`.

new_sample <- function(score, weight = NULL, unit = NULL) {
  list(
    score = score,
    weight = if (any(weight != weight[1])) weight,
    unit = if (anyDuplicated(unit)) match(unit, unique(unit))
  )
}

# Some rows of a table or list that has those fields.
sample_of <- function(rows, chosen = TRUE, score = rows$score) {
  chosen <- seq_along(score)[chosen]
  chosen <- chosen[!is.na(chosen)]
  sample <- new_sample(score[chosen], rows$weight[chosen], rows$unit[chosen])
  block <- rows$block[chosen]
  if (all(is.na(block))) {
    return(sample)
  }
  renewal <- rows$renewal[1]
  ways <- list(block = unit_codes(block), subject = unit_codes(rows$subject[chosen]))
  shared <- vapply(ways, anyDuplicated, 0) > 0 & c(TRUE, isTRUE(renewal > 0))
  if (!any(shared)) {
    return(sample)
  }
  sample$unit <- sample$unit %||% ways[shared][[1]]
  sample$memories <- rows$memories[1]
  c(sample, ways["block"], if (shared[2]) list(subject = ways$subject, renewal = renewal))
}

# From 1 up, in the same order. A row with none gets its own.
unit_codes <- function(id) {
  codes <- match(id, sort(unique(id)))
  replace(codes, is.na(codes), max(codes, 0L, na.rm = TRUE) + seq_len(sum(is.na(codes))))
}

# Two samples that share no unit, as one.
bind_samples <- function(first, second) {
  both <- list(first, second)
  joined <- function(ids_of) c(ids_of(first), max(ids_of(first), 0) + ids_of(second))
  rows <- list(
    score = c(first$score, second$score),
    weight = unlist(lapply(both, weights_of)),
    unit = joined(units_of),
    renewal = c(first$renewal, second$renewal),
    memories = c(first$memories, second$memories)
  )
  if (length(c(first$block, second$block)) > 0) {
    rows$block <- joined(function(sample) sample$block %||% units_of(sample))
    rows$subject <- joined(function(sample) sample$subject %||% seq_along(sample$score))
  }
  sample_of(rows)
}

is_simple <- function(sample) {
  is.null(sample$weight) && is.null(sample$unit)
}

weights_of <- function(sample) {
  sample$weight %||% rep(1, length(sample$score))
}

units_of <- function(sample) {
  sample$unit %||% seq_along(sample$score)
}

sample_mean <- function(values, sample) {
  if (is.null(sample$weight)) mean(values) else stats::weighted.mean(values, sample$weight)
}

# The equal weights that these are worth.
kish_size <- function(weights) {
  if (length(weights) == 0) 0 else sum(weights / max(weights))^2 / sum((weights / max(weights))^2)
}

# The equal units that a sample's are worth.
unit_count <- function(sample) {
  kish_size(rowsum(weights_of(sample), units_of(sample)))
}

# The `score` at which exactly the share `alpha` of the rows is flagged, if the share `tied` of the
# rows at it is.
matched_cut <- function(sample, alpha) {
  core_cuts(sample, alpha)
}

flags_at <- function(scores, cuts, i = 1) {
  (scores > cuts$score[i]) + cuts$tied[i] * (scores == cuts$score[i])
}

# The share of the sample that is at least each of the `scores`, which count as one of `size` rows.
sample_p_values <- function(sample, scores, size = length(sample$score)) {
  core_p_values(sample, as.double(scores), size)
}
