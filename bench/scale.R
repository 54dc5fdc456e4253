# Growth with the input, on synthetic data that nothing was tuned on. It needs no data folder.
source("bench/setup.R")
source("bench/peers.R")
source("bench/synthetic.R")
set.seed(1)

through <- list(
  formula = function(rows) tlnp(y ~ ., rows$target, rows$sources, control = one_thread),
  xy = function(rows) {
    tlnp(rows$target[-ncol(rows$target)], rows$target$y, rows$sources, control = one_thread)
  },
  recipe = function(rows) {
    recipe <- recipes::recipe(
      rows$target,
      roles = replace(rep("predictor", ncol(rows$target)), ncol(rows$target), "outcome")
    )
    tlnp(recipe, rows$target, rows$sources, control = one_thread)
  },
  parsnip = function(rows) {
    sites <- c(list(target = rows$target), setNames(rows$sources, seq_along(rows$sources)))
    all <- vctrs::vec_rbind(!!!sites, .names_to = "site")
    spec <- parsnip::set_engine(
      np_detector(),
      "tlnp",
      domain = "site",
      target = "target",
      control = one_thread
    )
    parsnip::fit_xy(spec, all[names(all) != "y"], all$y)
  }
)

shapes <- list(
  "300 rows, 5 columns" = list(300, 5, abnormal = 20),
  "4,000 rows, 20 columns" = list(),
  "500 columns" = list(columns = 500),
  "1,000 rows, 5,000 columns" = list(1000, 5000),
  "3 factors of 300 levels" = list(levels = 300),
  "20 sources" = list(sources = 20),
  "40,000 rows, 4,000 abnormal" = list(40000, abnormal = 4000)
)
show_table(
  "Default fit on one thread, seconds",
  t(sapply(shapes, function(arguments) {
    rows <- do.call(shape, arguments)
    pooled <- encode_draw(list(
      target = rows$target,
      source = do.call(rbind, rows$sources),
      test = rows$test[1:2, ]
    ))
    times <- sapply(through, function(fit) seconds(function() fit(rows), 1))
    # A forest's time is linear in its trees, so a tenth of them is timed.
    forest <- function() {
      with(
        pooled$pooled,
        ranger::ranger(x = x, y = factor(y), probability = TRUE, num.trees = 50, num.threads = 1)
      )
    }
    c(times, ranger_pooled = 10 * seconds(forest, 1))
  })),
  2
)

usual <- shape()
larger <- shape(40000, abnormal = 500)
larger$sources <- list(table_of(0, 20000, 20))
larger$test <- table_of(50000, 10000, 20)
fit_with <- function(...) {
  function(rows) tlnp(y ~ ., rows$target, rows$sources, ..., control = one_thread)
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
fit <- through$formula(usual)
growth <- sapply(list(usual = usual, "ten times" = larger), function(rows) {
  rows$fit <- fit
  rows$own <- through$formula(rows)
  sapply(calls, function(call) seconds(function() call(rows), 1))
})
show_table(
  "Seconds at the usual size and ten times the rows",
  cbind(growth, growth = growth[, 2] / growth[, 1])
)
