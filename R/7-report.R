# The part of a fit that scoring does not need: what summaries and plots show, and a sample of
# training scores by which recalibration recognises rows that have trained.

new_report <- function(plan, trained, training, counts, given, ignored) {
  scores <- function(chosen) training$score[chosen]
  list(
    method = plan$method,
    loss = plan$loss$name,
    trained = counts,
    given = given,
    ignored = ignored,
    held_out = list(p_values = trained$held_out$p_values),
    normal_scores = utils::head(scores(!training$abnormal), 1000),
    target_scores = thin(scores(training$abnormal & training$domain == 0)),
    source_scores = thin(scores(training$abnormal & training$domain > 0)),
    own = find_method(plan$method)$report(trained$record, plan, given$source)
  )
}

# At most `most` evenly spaced order statistics.
thin <- function(x, most = 1000) {
  x <- sort(as.double(x), method = "radix")
  if (length(x) <= most) x else x[ceiling(stats::ppoints(most, 0.5) * length(x))]
}

# A row for each epoch: the training loss, the validation loss and the learning rate.
curve_matrix <- function(values) {
  matrix(values, ncol = 3, byrow = TRUE)
}

nan_to_na <- function(x) {
  replace(x, is.nan(x), NA)
}
