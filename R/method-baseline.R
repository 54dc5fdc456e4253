# The paper's baselines. Each learns from the abnormal rows of the "target", of the "source", of
# both "pooled", or of "either", whichever does better on the target. One that `classifies` weighs
# every row the same, and moves its threshold afterwards.

method_baseline <- function(rows, classifies = FALSE) {
  tuned_method(
    plan = function(settings, counts, width) plan_baseline(settings, counts, rows, classifies),
    reads = function(plan) if (!classifies) search_settings(plan),
    loss = if (classifies) "logistic" else "exponential",
    source_rows = if (rows != "target") "abnormal"
  )
}

plan_baseline <- function(settings, counts, rows, classifies = FALSE) {
  sizes <- c(target = counts$target$abnormal, source = sum(counts$sources$abnormal))
  if (isTRUE(sizes[rows] == 0)) {
    needs <- if (rows == "source") "a {.arg source}." else "abnormal rows in the target."
    abort_tlnp("argument", paste("The method {.val {settings$method}} needs", needs))
  }
  sums <- classifies || settings$control$class_loss == "sum"
  # Each baseline judges its trainings by the abnormal rows that it counts as its own.
  if (rows == "pooled") {
    lambdas <- as.list(if (sums) c(target = 1, source = 1) else sizes / sum(sizes))
    judged <- sizes
  } else {
    used <- names(sizes)[sizes > 0 & (rows == "either" | names(sizes) == rows)]
    lambdas <- list(target = used == "target", source = used == "source")
    judged <- names(sizes) == used[1]
  }
  own <- list(
    lambda_target = lambdas$target,
    lambda_source = lambdas$source,
    target_counts = judged[[1]],
    source_counts = judged[[2]],
    sums = sums
  )
  if (classifies) {
    own$search <- "unweighted"
  }
  plan_tuned(settings, counts, "baseline", own, length(lambdas$target))
}
