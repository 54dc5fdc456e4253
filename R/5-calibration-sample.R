# A sample of scored rows, and what it is worth. Its `weight` is NULL where all rows count the same,
# and its `unit` NULL where they are independent.

new_sample <- function(score, weight = NULL, unit = NULL) {
  list(
    score = score,
    weight = if (any(weight != weight[1])) weight,
    unit = if (anyDuplicated(unit)) match(unit, unique(unit))
  )
}

# Some rows of a table or list that has those three.
sample_of <- function(rows, chosen = TRUE) {
  chosen <- seq_along(rows$score)[chosen]
  chosen <- chosen[!is.na(chosen)]
  new_sample(rows$score[chosen], rows$weight[chosen], rows$unit[chosen])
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
  if (all(weights == weights[1])) {
    length(weights)
  } else {
    sum(weights / max(weights))^2 / sum((weights / max(weights))^2)
  }
}

# The `score` at which exactly the share `alpha` of the rows is flagged, if the share `tied` of the
# rows at it is.
matched_cut <- function(sample, alpha) {
  core_cuts(sample$score, weights_of(sample), alpha)
}

flags_at <- function(scores, cuts, i = 1) {
  (scores > cuts$score[i]) + cuts$tied[i] * (scores == cuts$score[i])
}

# The variance of the mean of `values`, from the totals of the units.
mean_variance <- function(values, sample) {
  shares <- weights_of(sample) / sum(weights_of(sample))
  totals <- shares * (values - sum(shares * values))
  if (!is.null(sample$unit)) {
    totals <- rowsum(totals, sample$unit, reorder = FALSE)
  }
  sum(totals^2) * length(totals) / max(length(totals) - 1, 1)
}

# The independent rows that would give the mean of each vector in `values` as closely (Korn and
# Graubard). It is less again where few units tell that variance, for a limit that fails with the
# chance `tail`. Values that do not vary tell nothing, and then each unit counts once.
effective_size <- function(sample, values, tail) {
  n <- length(sample$score)
  if (is_simple(sample)) {
    return(n)
  }
  units <- kish_size(rowsum(weights_of(sample), units_of(sample), reorder = FALSE))
  sizes <- vapply(
    values,
    function(x) {
      if (all(x == x[1])) {
        NA
      } else {
        sample_mean((x - sample_mean(x, sample))^2, sample) * n / (n - 1) / mean_variance(x, sample)
      }
    },
    0
  )
  if (all(is.na(sizes))) {
    sizes <- units
  }
  student <- function(count) stats::qt(min(tail, 0.25), max(count - 1, 0.5))
  min(sizes, kish_size(weights_of(sample)), na.rm = TRUE) * (student(n) / student(units))^2
}

# The same for the share above the cut at `alpha`. Few rows lie there, and a sample that lacks its
# worst units would understate both that share and its variance. So a lower cut has a say too.
size_at <- function(sample, alpha, tail) {
  if (is_simple(sample)) {
    return(length(sample$score))
  }
  cuts <- matched_cut(
    sample,
    c(alpha, alpha + sign(0.5 - alpha) * min(alpha, 1 - alpha, abs(0.5 - alpha)))
  )
  effective_size(sample, lapply(1:2, flags_at, scores = sample$score, cuts = cuts), tail)
}
