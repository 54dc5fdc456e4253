# Error rates and their intervals, shared by summaries and the evaluation tools. All take samples.

# Clopper-Pearson limits, each of which fails with probability at most `tail`.
exact_limits <- function(count, n, tail) {
  list(
    lower = stats::qbeta(tail, count, n - count + 1),
    upper = stats::qbeta(1 - tail, count + 1, n - count)
  )
}

# The share of the sample's rows that are `wrong`, which are those that score highest, with limits.
rate_interval <- function(wrong, sample, tail) {
  if (length(wrong) == 0) {
    return(c(estimate = NA_real_, lower = NA_real_, upper = NA_real_))
  }
  rate <- min(sample_mean(wrong, sample), 1)
  size <- size_at(sample, min(max(rate, 0.02), 0.98), tail)
  c(estimate = rate, unlist(exact_limits(rate * size, size, tail)))
}

# The interval of Bonett and Price for the mean of paired differences between -1 and 1. Its two
# added disagreements keep it honest when there are few. `more_variance` is that of other sources.
paired_interval <- function(differences, sample, level, more_variance = 0) {
  estimate <- sample_mean(differences, sample)
  size <- effective_size(sample, list(differences), (1 - level) / 2)
  n <- size + 2
  center <- estimate * size / n
  variance <- ((sample_mean(differences^2, sample) * size + 2) / n - center^2) / n
  margin <- stats::qnorm((1 + level) / 2) * sqrt(variance + more_variance)
  c(estimate = estimate, lower = max(center - margin, -1), upper = min(center + margin, 1))
}

# The share of the sample that is at most each cut, or with `strictly` under it.
share_under <- function(sample, cuts, strictly = FALSE) {
  shares <- core_shares(sample, cuts)
  pmax(1 - shares$above - strictly * shares$at, 0)
}

# The miss rate at a false-alarm rate of exactly `alpha`, which may be a vector.
matched_miss <- function(normal, abnormal, alpha) {
  cuts <- matched_cut(normal, alpha)
  shares <- core_shares(abnormal, cuts$score)
  pmax(1 - shares$above - cuts$tied * shares$at, 0)
}

negated <- function(sample) {
  sample$score <- -sample$score
  sample
}
