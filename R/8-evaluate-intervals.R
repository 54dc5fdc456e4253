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

# The cut at which exactly the share `alpha` of the sorted normal scores is flagged, if the share
# `tied` of the rows at the cut is.
matched_cut <- function(sorted_normal, alpha) {
  n <- length(sorted_normal)
  cut <- sorted_normal[pmax(1, n - floor(alpha * n + 1e-9))]
  at_most <- findInterval(cut, sorted_normal)
  below <- findInterval(cut, sorted_normal, left.open = TRUE)
  list(cut = cut, tied = pmax(0, alpha * n - (n - at_most)) / (at_most - below))
}

# The miss rate at a false-alarm rate of exactly `alpha`, which may be a vector.
matched_miss <- function(normal, abnormal, alpha) {
  matched <- matched_cut(sort(normal), alpha)
  abnormal <- sort(abnormal)
  at_most <- findInterval(matched$cut, abnormal)
  below <- findInterval(matched$cut, abnormal, left.open = TRUE)
  (at_most - matched$tied * (at_most - below)) / length(abnormal)
}
