# A plan tells the core what to train: the method's settings, with every default filled in.

# `counts` are those of the training rows, from count_rows().
make_plan <- function(settings, counts, width) {
  plan <- find_method(settings$method)$plan(settings, counts, width)
  abnormal_rows <- counts$evidence + sum(counts$sources$abnormal)
  plan$models <- lapply(plan$models, size_trees, counts$evidence, abnormal_rows, width)
  plan$settings <- c(plan$settings, alpha = settings$alpha, folds = settings$control$folds)
  c(plan, settings[c("method", "loss")])
}

# One copy of a model for each pair of `scaling` and `penalty`, unless the user has set them.
model_variants <- function(model, defaults, training, control) {
  scaling <- control$scaling %||% defaults$scaling
  variants <- vctrs::vec_unique(
    if (is.null(model$penalty)) {
      vctrs::data_frame(scaling = scaling, penalty = defaults$penalty)
    } else {
      vctrs::vec_expand_grid(scaling = scaling, penalty = model$penalty)
    }
  )
  lapply(seq_len(nrow(variants)), function(i) {
    variant <- unclass(model)
    variant$adapts_penalty <- is.null(model$penalty)
    variant$penalty <- variants$penalty[i]
    variant$scaling <- variants$scaling[i]
    variant$training <- c(
      training,
      ridge = variant$penalty * !is_sparse(model),
      lasso = variant$penalty * is_sparse(model)
    )
    variant
  })
}

training_settings <- function(control, defaults) {
  chosen <- function(name) control[[name]] %||% defaults[[name]]
  schedule <- chosen("schedule")
  list(
    newton = control$solver == "newton",
    tolerance = defaults$tolerance,
    optimizer = control$optimizer,
    learning_rate = chosen("learning_rate"),
    first_decay = if (control$optimizer == "sgd") control$momentum else control$betas[1],
    second_decay = if (control$optimizer == "rmsprop") control$smoothing else control$betas[2],
    epochs = chosen("epochs"),
    steps_per_epoch = defaults$steps_per_epoch,
    batch_size = chosen("batch_size"),
    validation = chosen("validation"),
    multipliers = schedule_multipliers(schedule, chosen("epochs")),
    plateau = if (schedule$kind == "plateau") unclass(schedule) else list(),
    patience = control$patience,
    min_improvement = control$min_improvement,
    max_grad_norm = control$max_grad_norm
  )
}
