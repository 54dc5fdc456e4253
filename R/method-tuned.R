# What the paper's algorithm, its baselines and the constrained method share: each tunes trainings
# into a band around alpha, and keeps one.

tuned_method <- function(plan, reads, loss = "exponential", source_rows = "abnormal") {
  new_method(
    loss = loss,
    source_rows = source_rows,
    plan = plan,
    reads = function(plan) c("band", "epsilon", reads(plan)),
    report = report_tuned,
    describe = describe_tuned,
    plot = plot_lambda,
    threshold = 0,
    miss_caveat = "This does not allow for the choice among candidates."
  )
}

tuned_penalties <- c(
  linear = 0.005,
  sparse = 0.02,
  quadratic = 0.05,
  mlp = 0.003,
  kernel = 0.001,
  boost = 0.02,
  greedy = 0.02,
  torch = 0.003,
  custom = 0
)

# `own` are the settings of the `core` method, and `points` the grid points of each model.
plan_tuned <- function(settings, counts, core, own, points, model = model_mlp(), tolerance = 1e-8) {
  control <- settings$control
  # Early stopping takes more epochs on more rows, so whole passes would grow faster than the rows.
  rows <- sum(unlist(counts$target), counts$sources$abnormal)
  shortened <- is.null(control$epochs) && is.null(control$batch_size) && rows > 20000
  training <- training_settings(
    control,
    list(
      tolerance = tolerance,
      learning_rate = 0.01,
      epochs = 100,
      steps_per_epoch = 32 * shortened,
      batch_size = 512,
      validation = 0.2,
      schedule = schedule_plateau(0.3, 5)
    )
  )
  variants <- function(model) {
    defaults <- list(scaling = "robust", penalty = tuned_penalties[[model_kind(model)]])
    model_variants(model, defaults, training, control)
  }
  models <- do.call(c, lapply(settings$models %||% list(model), variants))
  # A custom model's scores have no meaningful zero for a search to aim at.
  shifts <- settings$loss$name == "exponential" || has_family(models, "custom")
  tuner <- c(
    control[c("lambda_limit", "max_tries", "increment")],
    list(
      sums = control$class_loss == "sum",
      search = control$search %||% if (shifts) "shift" else "bisection",
      band = type1_band(settings$alpha, counts$target$normal, control)
    )
  )
  list(
    core = core,
    settings = utils::modifyList(tuner, own),
    models = models,
    kept_trainings = points * (if (shifts) 1 else 8) + control$folds
  )
}

type1_band <- function(alpha, normal_rows, control) {
  if (control$band == "below") {
    return(alpha - c(control$epsilon %||% (1 / sqrt(normal_rows)), 0))
  }
  alpha + c(-0.5, 0.5) * (control$epsilon %||% max(min(0.01, alpha / 5), 1 / normal_rows))
}

# The settings of the search for the normal rows' weight.
search_settings <- function(plan) {
  by_steps <- plan$settings$search == "increment"
  c("search", "class_loss", "lambda_limit", "max_tries", if (by_steps) "increment")
}

report_tuned <- function(record, plan, sources) {
  list(
    trainings = tibble::new_tibble(c(
      list(model = model_labels(plan$models)[record$model]),
      record[c("lambda_target", "lambda_source", "lambda_normal")],
      lapply(record[c("type1", "type2_target", "type2_source")], nan_to_na),
      lapply(record[c("admissible", "converged")], as.logical),
      list(
        chosen = seq_along(record$model) == record$chosen,
        curve = lapply(record$curve, curve_matrix)
      )
    )),
    source_weights = source_shares(record$abnormal_weights, length(sources)),
    band = plan$settings$band,
    target_bound = record$target_bound
  )
}

# From the abnormal weight of the target and of each source that trained.
source_shares <- function(weights, sources) {
  c(weights[-1] / sum(weights), numeric(sources))[seq_len(sources)]
}

describe_tuned <- function(trainings) {
  filled <- function(text, ...) rlang::exec(sprintf, text, !!!unname(trainings[c(...)]))
  errors <- "Type-I %.4f, target Type-II %.3f, source Type-II %.3f"
  vctrs::data_frame(
    label = filled("%s, lambda_S %.3g, lambda_0 %.3g", "model", "lambda_source", "lambda_normal"),
    family = trainings$model,
    weight = as.numeric(trainings$chosen),
    errors = filled(errors, "type1", "type2_target", "type2_source")
  )
}

plot_lambda <- function(fit) {
  report <- fit$report
  trials <- report$own$trainings[report$own$trainings$admissible, ]
  lambda <- trials$lambda_source / trials$lambda_target
  errors <- c(type2_target = "Target miss rate", type2_source = "Source miss rate")
  data <- data.frame(
    lambda = factor(signif(lambda, 2)),
    model = trials$model,
    chosen = trials$chosen,
    error = unlist(trials[names(errors)]),
    panel = in_given_order(rep(errors, each = nrow(trials)))
  )
  bound <- report$own$target_bound
  data$kept <- ifelse(is.nan(bound) | trials$type2_target <= bound, "Kept", "Cut by step 2")
  data <- data[!is.na(data$error), ]
  cut <- data.frame(bound = bound, panel = data$panel[1])[!is.nan(bound), ]
  ggplot2::ggplot(data, ggplot2::aes(.data$lambda, .data$error)) +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$bound), cut, linetype = "dashed") +
    ggplot2::geom_point(ggplot2::aes(colour = .data$model, shape = .data$kept), size = 2.5) +
    ggplot2::geom_point(data = data[data$chosen, ], shape = 1, size = 7) +
    ggplot2::scale_shape_manual(values = c(Kept = 16, "Cut by step 2" = 4)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(0.12)) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    plot_style(
      x = "The source's weight, relative to the target's",
      y = "Share of training rows missed",
      colour = NULL,
      shape = NULL,
      caption = paste0(
        "The circle marks the choice.",
        if (nrow(cut) > 0) " The dashed line is step 2's cut."
      )
    )
}
