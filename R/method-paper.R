# The paper's algorithm: a grid over the source's weight, and a choice by training errors.

paper_lambdas <- c(0, 0.05, 0.1, 0.5, 1, 5, 10, 20, 40, 60, 80, 100)

method_paper <- function() {
  tuned_method(plan_paper, function(plan) c("selection_constant", grid_settings(plan)))
}

# Appendix E sets 30% of the target's abnormal rows aside, for the bound of step 2.
method_paper_variance <- function() {
  tuned_method(function(...) plan_paper(..., reference_share = 0.3), grid_settings)
}

grid_settings <- function(plan) {
  c("lambda_source", search_settings(plan))
}

plan_paper <- function(settings, counts, width, reference_share = 0) {
  lambdas <- unique(settings$control$lambda_source %||% paper_lambdas)
  if (any(is.infinite(lambdas))) {
    abort_tlnp("argument", "Only the blend takes an infinite {.arg lambda_source}. Use a number.")
  }
  rows <- counts$target$abnormal
  # With one kind of abnormal row, there is one candidate.
  if (rows == 0 || sum(counts$sources$abnormal) == 0) {
    return(plan_baseline(settings, counts, "either"))
  }
  own <- list(
    lambda_source = lambdas,
    reference_rows = floor(reference_share * rows + 0.5),
    slack = settings$control$selection_constant / sqrt(rows)
  )
  plan_tuned(settings, counts, "paper", own, length(lambdas))
}
