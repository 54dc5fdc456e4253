# What rows in units, or with weights, are worth.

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
  values <- Filter(function(x) any(x != x[1]), values)
  if (length(values) == 0) {
    sizes <- unit_count(sample)
    freedom <- sizes - 1
  } else {
    found <- core_means(sample, values)
    sizes <- found$spread * n / (n - 1) / found$variance
    freedom <- found$freedom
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
