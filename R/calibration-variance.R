# What rows in units, or with weights, are worth.

# The `variance` of the sum of each column of `residuals`, which has a row for each of the sample's,
# and the degrees of `freedom` that tell it. With subjects and blocks, it is that by one plus that
# by the other less that by both (Cameron, Gelbach and Miller 2011).
sum_variance <- function(residuals, sample) {
  one_way <- function(id) {
    totals <- rowsum(residuals, id)
    list(
      totals = totals,
      variance = colSums(totals^2) * nrow(totals) / max(nrow(totals) - 1, 1),
      freedom = max(kish_size(rowsum(weights_of(sample), id)) - 1, 0.5)
    )
  }
  if (is.null(sample$block)) {
    return(one_way(units_of(sample)))
  }
  blocks <- one_way(sample$block)
  # Neighbouring blocks count with half their covariance. Lags beyond that
  # would take the seasons for chance.
  parts <- list(
    variance = blocks$variance * (1 + neighbour_correlation(blocks$totals)),
    freedom = blocks$freedom
  )
  if (is.null(sample$subject)) {
    return(parts)
  }
  subjects <- one_way(sample$subject)
  more <- sample$renewal * pmax(subjects$variance - one_way(cells_of(sample))$variance, 0)
  variance <- parts$variance + more
  # Satterthwaite's degrees of freedom.
  freedom <- variance^2 / (parts$variance^2 / parts$freedom + more^2 / subjects$freedom)
  list(variance = variance, freedom = ifelse(variance > 0, freedom, parts$freedom))
}

# Of each block's total with the next one's, or 0.
neighbour_correlation <- function(totals) {
  lagged <- colSums(totals[-1, , drop = FALSE] * totals[-nrow(totals), , drop = FALSE])
  pmax(lagged / pmax(colSums(totals^2), 1e-300), 0)
}

# The rows that share both their subject and their block.
cells_of <- function(sample) {
  if (is.null(sample$subject)) {
    return(sample$block %||% units_of(sample))
  }
  as.integer(vctrs::vec_group_id(vctrs::new_data_frame(sample[c("subject", "block")])))
}

mean_variance <- function(values, sample) {
  shares <- weights_of(sample) / sum(weights_of(sample))
  sum_variance(cbind(shares * (values - sum(shares * values))), sample)$variance
}

enough_memories <- 25

# The independent rows that would give the mean of each vector in `values` as closely (Korn and
# Graubard). It is less again where few units tell that variance, for a limit that fails with the
# chance `tail`. Values that do not vary tell nothing, and then each unit counts once.
effective_size <- function(sample, values, tail) {
  n <- length(sample$score)
  if (is_simple(sample)) {
    return(n)
  }
  weights <- weights_of(sample)
  shares <- weights / sum(weights)
  values <- Filter(function(x) any(x != x[1]), values)
  if (length(values) == 0) {
    sizes <- kish_size(rowsum(weights, units_of(sample)))
    freedom <- sizes - 1
  } else {
    residuals <- vapply(values, function(x) x - sum(shares * x), shares)
    spread <- sum_variance(shares * residuals, sample)
    sizes <- colSums(shares * residuals^2) * n / (n - 1) / spread$variance
    freedom <- spread$freedom
  }
  student <- function(freedom) stats::qt(min(tail, 0.25), pmax(freedom, 0.5))
  # A series of few memories has not shown its range, and its blocks cannot tell that.
  shown <- min(sample$memories / enough_memories, 1)^2
  shown * min(pmin(sizes, kish_size(weights)) * (student(n - 1) / student(freedom))^2)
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
