# What a method is, and the list of them.

known_methods <- function() {
  list(
    blend = method_blend(),
    paper = method_paper(),
    paper_variance = method_paper_variance(),
    constrained = method_constrained(),
    target_np = method_baseline("target"),
    source_np = method_baseline("source"),
    pooled_np = method_baseline("pooled"),
    tlod = method_baseline("either"),
    target_threshold = method_baseline("target", classifies = TRUE),
    pooled_threshold = method_baseline("pooled", classifies = TRUE)
  )
}

method_names <- function() {
  names(known_methods())
}

find_method <- function(name) {
  known_methods()[[name]]
}

# loss          The default loss.
# source_rows   The classes of a source's rows that train: "normal", "abnormal", both or neither.
# plan          function(settings, counts, width): the `core` method to run and its `settings`, the
#               `models`, and the `kept_trainings` of each that memory must hold.
# reads         function(plan): the settings of tlnp_control() that it reads, beside those of every
#               method and those of the models and the loss.
# report        function(record, plan, sources): `trainings` for tlnp_trainings(), the
#               `source_weights`, the held-out p-values `by_source` if it has any, and whatever else
#               its own functions need.
# describe      function(trainings): the `label`, `family`, `weight` and `errors` of each.
# plot          function(fit): the plot of its candidates.
# threshold     Its own threshold for `delta = NULL`, or NULL for the cut at alpha.
# miss_caveat   What its miss estimate does not allow for, or NULL.
new_method <- function(
  loss,
  source_rows,
  plan,
  reads,
  report,
  describe,
  plot,
  threshold = NULL,
  miss_caveat = NULL
) {
  mget(names(formals()))
}

describe_trainings <- function(report) {
  find_method(report$method)$describe(report$own$trainings)
}
