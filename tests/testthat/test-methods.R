rows <- few_rows(source_mean = c(1, 0))

changed_settings <- list(
  lambda_source = 3,
  one_class = FALSE,
  band = "below",
  epsilon = 0.2,
  search = "increment",
  increment = 0.3,
  lambda_limit = 1.5,
  max_tries = 1,
  selection_constant = 9,
  target_slack = 0.01,
  class_loss = "sum",
  clip = 0.1,
  solver = "gradient",
  optimizer = "sgd",
  learning_rate = 0.3,
  momentum = 0.1,
  betas = c(0.5, 0.5),
  smoothing = 0.5,
  schedule = "exponential",
  epochs = 2,
  batch_size = 32,
  validation = 0.4,
  patience = 0,
  min_improvement = 1,
  max_grad_norm = 0.01
)

test_that("a setting gets a warning if, and only if, it changes nothing", {
  expect_setequal(c(shared_settings, names(changed_settings)), names(tlnp_control()))
  learned <- function(fit) list(fit$program, open_fit(fit)$report$own)
  for (method in c("blend", "paper", "constrained", "target_np", "pooled_threshold")) {
    usual <- learned(expect_silent(fit_rows(rows, method = method)))
    for (name in names(changed_settings)) {
      # Networks descend whatever the solver, and the constrained method refuses these two values.
      if (
        (name == "solver" && method != "blend") ||
          (name == "lambda_limit" && method == "constrained")
      ) {
        next
      }
      control <- do.call(tlnp_control, changed_settings[name])
      warnings <- capture_warnings(fit <- fit_rows(rows, method = method, control = control))
      if (length(warnings) > 0) {
        expect_match(warnings, paste0("not read\\s+`", name, "`"))
        expect_identical(learned(fit), usual)
      } else if (!name %in% c("lambda_limit", "max_tries")) {
        # A limit changes nothing until a search reaches it.
        expect_false(identical(learned(fit), usual), label = paste(method, name))
      }
    }
  }
})

test_that("a new method needs nothing but its entry in the list", {
  methods <- c(known_methods(), list(mine = method_baseline("source")))
  local_mocked_bindings(known_methods = function() methods)
  fit <- fit_rows(rows, method = "mine")
  expect_identical(fit$program, fit_rows(rows, method = "source_np")$program)
  expect_match(printed(summary(fit)), 'by the method "mine"')
  expect_no_error(ggplot2::ggplot_build(autoplot(fit, "transfer")))
})

test_that("recalibrating with nothing new changes nothing", {
  for (method in method_names()) {
    for (delta in list(NULL, 0.05)) {
      fit <- fit_rows(rows, method = method, model = model_linear(), delta = delta)
      expect_identical(scores_of(tlnp_recalibrate(fit), rows$test), scores_of(fit, rows$test))
    }
  }
})
