# The part of a fit that scoring does not need: what summaries and plots show.

# `training` has the target's rows, and `cases` the held-out p-values of the abnormal ones.
new_report <- function(plan, trained, training, cases, sources) {
  normal <- sample_of(slice_rows(training, !training$abnormal), score = trained$held_out$normal)
  list(
    method = plan$method,
    loss = plan$loss$name,
    held_out = c(cases, normal_size = size_at(normal, plan$settings$alpha, 0.05)),
    own = find_method(plan$method)$report(trained$record, plan, sources)
  )
}

# At most `most` evenly spaced quantiles, which all count the same.
thin <- function(x, most, weights = NULL) {
  sample <- new_sample(x, weights)
  if (length(x) <= most && is_simple(sample)) {
    sort(x)
  } else {
    matched_cut(sample, rev(stats::ppoints(most, 0.5)))$score
  }
}

# A row for each epoch: the training loss, the validation loss and the learning rate.
curve_matrix <- function(values) {
  matrix(values, ncol = 3, byrow = TRUE)
}

nan_to_na <- function(x) {
  replace(x, is.nan(x), NA)
}
