# Other models and interfaces on real tasks.
source("bench/setup.R")

draw <- draw_task(tasks$nasa_rain, 1)
forest <- model_custom(
  function(x, y, weights) {
    ranger::ranger(x = x, y = y, case.weights = weights, num.trees = 100, min.node.size = 50)
  },
  function(object, x) {
    loadNamespace("ranger")
    predict(object, x)$predictions
  }
)
squared_hinge <- loss_custom(function(m) pmax(0, 1 + m)^2, function(m) 2 * pmax(0, 1 + m))
fits <- list(
  ranger = fit_draw(draw, model = forest),
  custom_loss = fit_draw(draw, loss = squared_hinge)
)
if (tlnp_has_torch()) {
  fits$torchscript <- fit_draw(
    draw,
    model = model_torch("tests/testthat/fixtures/network-6-12-1.pt")
  )
}
show_table(
  "On nasa_rain",
  t(sapply(fits, function(fit) {
    path <- tempfile()
    saveRDS(fit, path)
    reopened <- callr::r(
      function(path, rows) tlnp::augment(readRDS(path), rows)$.pred_score,
      list(path, draw$test)
    )
    errors <- tlnp_evaluate(fit, draw$test)
    c(
      unlist(errors[c("type1", "type2", "matched_type2")]),
      same_when_reopened = identical(reopened, scores_of(fit, draw$test))
    )
  }))
)

show_table(
  "Matched Type-II on weather_near",
  sapply(c(seed_1 = 1, seed_2 = 2, seed_3 = 3), function(seed) {
    draw <- draw_task(tasks$weather_near, seed)
    both <- rbind(cbind(draw$target, site = "target"), cbind(draw$source, site = "source"))
    workflow <- workflows::workflow(
      recipes::step_normalize(recipes::recipe(y ~ ., both), recipes::all_numeric_predictors()),
      parsnip::set_engine(
        np_detector(hidden_units = tune::tune()),
        "tlnp",
        domain = "site",
        target = "target"
      )
    )
    tuned <- tune::tune_grid(
      workflow,
      transfer_vfold_cv(both, "site", "target", strata = "y"),
      grid = data.frame(hidden_units = c(8, 24, 48)),
      metrics = yardstick::metric_set(miss_rate_at_alpha)
    )
    best <- tune::finalize_workflow(
      workflow,
      tune::select_best(tuned, metric = "miss_rate_at_alpha")
    )
    chances <- predict(parsnip::fit(best, both), cbind(draw$test, site = "target"), type = "prob")
    c(
      workflow = matched_type2(chances$.pred_abnormal, draw$test$y, 0.05),
      direct = test_miss(fit_draw(draw), draw)
    )
  })
)
