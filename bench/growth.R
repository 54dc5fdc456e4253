# How each function's time grows with ten times the rows, units, groups or periods. It needs no data
# folder.
source("bench/setup.R")
source("bench/synthetic.R")
set.seed(1)

usual <- shape()
larger <- shape(40000, abnormal = 500)
larger$sources <- list(table_of(0, 20000, 20))
larger$test <- table_of(50000, 10000, 20)
fit_with <- function(...) {
  function(rows) tlnp(y ~ ., rows$target, rows$sources, ..., control = one_thread)
}
# A key for every `size` rows of the target and the test, and one key for all of the source.
keyed <- function(rows, size) {
  with_key <- function(frame) cbind(frame, key = seq_len(nrow(frame)) %% (nrow(frame) %/% size))
  list(
    target = with_key(rows$target),
    sources = lapply(rows$sources, cbind, key = -1),
    test = with_key(rows$test)
  )
}
pdf(NULL)
calls <- c(
  lapply(setNames(nm = tlnp:::method_names()), function(method) fit_with(method = method)),
  lapply(
    list(
      linear = model_linear(),
      quadratic = model_quadratic(),
      mlp = model_mlp(),
      kernel = model_kernel(),
      boost = model_boost()
    ),
    function(model) fit_with(model = model)
  ),
  list(
    predict = function(rows) predict(rows$fit, rows$test, type = "p_value"),
    evaluate = function(rows) tlnp_evaluate(rows$fit, rows$test),
    recalibrate = function(rows) tlnp_recalibrate(rows$fit, new_data = rows$test),
    roc = function(rows) tlnp_roc(rows$fit, rows$test),
    compare = function(rows) tlnp_compare(rows$fit, rows$fit, new_data = rows$test),
    importance = function(rows) tlnp_importance(rows$fit, rows$test, repeats = 1),
    clusters = function(rows) fit_with(cluster = "key")(keyed(rows, 10)),
    time = function(rows) fit_with(time = "key")(keyed(rows, 1)),
    groups = function(rows) fit_with(by = "key")(keyed(rows, 1000)),
    "evaluate by group" = function(rows) tlnp_evaluate(rows$fit, keyed(rows, 100)$test, by = "key"),
    monitor = function(rows) tlnp_monitor(rows$fit, keyed(rows, 500)$test, "key"),
    track = function(rows) tlnp_track(rows$fit, rows$test),
    rows = function(rows) tlnp_rows(rows$own),
    reasons = function(rows) tlnp_importance(rows$fit, rows$test, seq_len(nrow(rows$test) / 20)),
    study = function(rows) {
      tlnp_study(
        y ~ .,
        rbind(rows$target, rows$test),
        rows$sources,
        n_normal = nrow(rows$target),
        n_source = Inf,
        draws = 1,
        control = one_thread
      )
    },
    summary = function(rows) capture.output(summary(rows$own)),
    plots = function(rows) {
      for (type in c("scores", "transfer", "loss")) {
        plot(rows$own, type = type)
      }
    }
  )
)
fit <- fit_with()(usual)
growth <- sapply(list(usual = usual, "ten times" = larger), function(rows) {
  rows$fit <- fit
  rows$own <- fit_with()(rows)
  sapply(calls, function(call) seconds(function() call(rows), 1))
})
show_table(
  "Seconds at the usual size and ten times the rows",
  cbind(growth, growth = growth[, 2] / growth[, 1])
)
