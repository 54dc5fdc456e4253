# The defaults of the paper's algorithm, its baselines and the constrained method.

paper_lambdas <- c(0, 0.05, 0.1, 0.5, 1, 5, 10, 20, 40, 60, 80, 100)

paper_penalties <- c(
  linear = 0.005,
  sparse = 0.02,
  quadratic = 0.05,
  mlp = 0.003,
  kernel = 0.001,
  boost = 0.02,
  torch = 0.003,
  custom = 0
)

plan_paper <- function(settings, counts, width) {
  control <- settings$control
  constrained <- settings$method == "constrained"
  models <- settings$models %||% list(if (constrained) model_linear() else model_mlp())
  training <- training_settings(
    control,
    list(
      tolerance = if (constrained) 1e-10 else 1e-8,
      learning_rate = 0.01,
      epochs = 100,
      steps_per_epoch = 0,
      batch_size = 512,
      validation = 0.2,
      schedule = schedule_plateau(0.3, 5)
    )
  )
  models <- do.call(
    c,
    lapply(models, function(model) {
      defaults <- list(scaling = "robust", penalty = paper_penalties[[model_kind(model)]])
      model_variants(model, defaults, training, control)
    })
  )
  lambdas <- unique(control$lambda_source %||% paper_lambdas)
  check_paper_plan(settings$method, models, lambdas, counts, control)

  # A custom model's scores have no meaningful zero for a search to aim at.
  shifts <- settings$loss$name == "exponential" || has_family(models, "custom")
  c(
    control[c("lambda_limit", "max_tries", "increment", "selection_constant", "target_slack")],
    list(
      models = models,
      lambda_source = lambdas,
      sums = control$class_loss == "sum",
      search = control$search %||% if (shifts) "shift" else "bisection",
      band = type1_band(settings$alpha, counts$target$normal, control),
      kept_trainings = length(lambdas) * (if (shifts) 1 else 8) + control$folds
    )
  )
}

type1_band <- function(alpha, normal_rows, control) {
  if (control$band == "below") {
    return(alpha - c(control$epsilon %||% (1 / sqrt(normal_rows)), 0))
  }
  alpha + c(-0.5, 0.5) * (control$epsilon %||% max(min(0.01, alpha / 5), 1 / normal_rows))
}

has_family <- function(models, families) {
  any(vapply(models, `[[`, "", "family") %in% families)
}

check_paper_plan <- function(method, models, lambdas, counts, control) {
  if (any(is.infinite(lambdas))) {
    abort_tlnp("Only the blend takes an infinite {.arg lambda_source}. Use a number.", "argument")
  }
  convex <- length(models) == 1 && has_family(models, c("linear", "quadratic", "kernel"))
  if (method == "constrained" && (!convex || control$solver != "newton")) {
    abort_tlnp(
      c(
        "The constrained method needs one convex model, with one penalty and the Newton solver.",
        i = "Use {.fn model_linear}, {.fn model_quadratic} or {.fn model_kernel}."
      ),
      "argument"
    )
  }
  if (method == "source_np" && nrow(counts$sources) == 0) {
    abort_tlnp("The method {.val {method}} needs a {.arg source}.", "argument")
  }
  if (startsWith(method, "target_") && counts$target$abnormal == 0) {
    abort_tlnp("The method {.val {method}} needs abnormal rows in the target.", "argument")
  }
}

paper_trainings <- function(record, plan) {
  trials <- record$trials
  tibble::new_tibble(c(
    list(model = model_labels(plan$models)[trials$model]),
    trials[c("lambda_target", "lambda_source", "lambda_normal")],
    lapply(trials[c("type1", "type2_target", "type2_source")], nan_to_na),
    lapply(trials[c("admissible", "converged")], as.logical),
    list(chosen = seq_along(trials$model) == record$chosen, curve = trials$curve)
  ))
}

nan_to_na <- function(x) {
  replace(x, is.nan(x), NA)
}
