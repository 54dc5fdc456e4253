# Error rates and their intervals, shared by summaries and the evaluation tools.

# Clopper-Pearson limits, each of which fails with probability at most `tail`.
exact_limits <- function(count, n, tail) {
  list(
    lower = stats::qbeta(tail, count, n - count + 1),
    upper = stats::qbeta(1 - tail, count + 1, n - count)
  )
}

# The interval of Bonett and Price for the mean of paired differences between -1 and 1. Its two
# added disagreements keep it honest when there are few. `more_variance` is that of other sources.
paired_interval <- function(differences, level, more_variance = 0) {
  n <- length(differences) + 2
  center <- sum(differences) / n
  variance <- ((sum(differences^2) + 2) / n - center^2) / n
  margin <- stats::qnorm((1 + level) / 2) * sqrt(variance + more_variance)
  c(estimate = mean(differences), lower = max(center - margin, -1), upper = min(center + margin, 1))
}

# The `score` at which exactly the share `alpha` of the normal rows is flagged, if the share `tied`
# of the rows at it is.
matched_cut <- function(normal, alpha) {
  core_cuts(normal, rep(1, length(normal)), alpha)
}

# The miss rate at a false-alarm rate of exactly `alpha`, which may be a vector.
matched_miss <- function(normal, abnormal, alpha) {
  matched <- matched_cut(normal, alpha)
  abnormal <- sort(abnormal)
  at_most <- findInterval(matched$score, abnormal)
  below <- findInterval(matched$score, abnormal, left.open = TRUE)
  (at_most - matched$tied * (at_most - below)) / length(abnormal)
}
