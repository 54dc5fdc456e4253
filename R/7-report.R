# The part of a fit that scoring does not need: what summaries and plots show, and a sample of
# training scores by which recalibration recognises rows that have trained.

new_report <- function(plan, trained, training, counts, given, ignored) {
  as_matrix <- function(counts) `colnames<-`(t(counts[c("normal", "abnormal")]), counts$source)
  scores <- function(chosen) training$score[chosen]
  used <- counts$sources[counts$sources$abnormal > 0, ]
  list(
    method = plan$method,
    loss = plan$loss$name,
    counts = cbind(unlist(counts$target, use.names = FALSE), as_matrix(used)),
    ignored = ignored,
    source_rows = as_matrix(given$sources),
    trainings = if (plan$method == "blend") {
      blend_trainings(trained$record, plan, counts$sources$source)
    } else {
      paper_trainings(trained$record, plan)
    },
    band = plan$band,
    target_bound = trained$record$target_bound,
    group_weights = trained$record$weights,
    held_out = trained$held_out[c("p_values", "by_source")],
    normal_scores = utils::head(scores(!training$abnormal), 1000),
    target_scores = thin(scores(training$abnormal & training$domain == 0)),
    source_scores = thin(scores(training$abnormal & training$domain > 0))
  )
}

# At most `most` evenly spaced order statistics.
thin <- function(x, most = 1000) {
  x <- sort(as.double(x), method = "radix")
  if (length(x) <= most) x else x[ceiling(stats::ppoints(most, 0.5) * length(x))]
}
