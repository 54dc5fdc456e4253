# The part of a fit that scoring does not need: what summaries and plots show, and a sample of
# training scores by which recalibration recognises rows that have trained.

new_report <- function(plan, trained, rows, counts, ignored) {
  blended <- plan$method == "blend"
  sources <- colnames(counts)[-1]
  abnormal_scores <- trained$scores[c(FALSE, TRUE)]
  list(
    method = plan$method,
    loss = plan$loss$name,
    counts = counts,
    ignored = ignored,
    source_rows = vapply(rows$sources, function(x) lengths(x[c("normal", "abnormal")]), numeric(2)),
    trainings = if (blended) {
      blend_trainings(trained$record, plan, sources)
    } else {
      paper_trainings(trained$record, plan)
    },
    band = plan$band,
    target_bound = trained$record$target_bound,
    group_weights = trained$record$weights,
    held_out = trained$held_out[c("p_values", "by_source")],
    normal_scores = unlist(lapply(trained$scores[c(TRUE, FALSE)], utils::head, 500)),
    target_scores = thin(abnormal_scores[[1]]),
    source_scores = thin(unlist(abnormal_scores[-1]))
  )
}

# At most `most` evenly spaced order statistics.
thin <- function(x, most = 1000) {
  x <- sort(as.double(x), method = "radix")
  if (length(x) <= most) x else x[ceiling(stats::ppoints(most, 0.5) * length(x))]
}
