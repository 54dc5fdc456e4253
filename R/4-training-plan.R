# A plan tells the core what to train: the method's settings, with every default filled in.

# `counts` are those of the training rows, from count_rows().
make_plan <- function(settings, counts, width) {
  planner <- if (settings$method == "blend") plan_blend else plan_paper
  plan <- planner(settings, counts, width)
  plan$models <- lapply(plan$models, size_trees, counts$target$abnormal, width)
  c(plan, settings[c("method", "alpha", "loss")], list(folds = settings$control$folds))
}

# How much more work pays off when the target has more than a few dozen abnormal rows.
effort <- function(target_rows) {
  min(max(1, sqrt(target_rows / 100)), 4)
}

size_trees <- function(model, target_rows, width) {
  if (model$family == "boost") {
    more <- effort(target_rows)
    model$trees <- model$trees %||% round(150 * more)
    model$splits <- model$splits %||% (16 * round(min(max(more, width / 40), 16)))
    model$sample_rows <- model$sample_rows %||% round(512 * sqrt(more))
    model$learning_rate <- model$learning_rate %||% (0.1 * more^0.75)
  }
  model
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

size_limits <- c(columns = 1e5, "encoded columns" = 1e5, sources = 1000, "training rows" = 1e8)

check_limits <- function(sizes) {
  for (name in names(which(sizes > size_limits[names(sizes)]))) {
    abort_tlnp(
      "There are {count_text(sizes[name])} {name}. Use at most {count_text(size_limits[name])}.",
      "size"
    )
  }
}

# Refuses a fit that is too large, before anything large is allocated.
check_size <- function(plan, rows, width, control) {
  check_limits(c("encoded columns" = width, "training rows" = rows))
  views <- length(unique(vapply(plan$models, `[[`, "", "scaling")))
  per_model <- vapply(
    plan$models,
    function(model) {
      # Each kept training, and on each thread a solver's history and a network's buffers.
      copies <- plan$kept_trainings + 30 * control$threads
      parameter_count(model, width) *
        copies +
        1024 * sum(model$hidden_units) * control$threads +
        rows * (model$landmarks %||% 0)
    },
    0
  )
  gigabytes <- 4 * (rows * width * (views + 0.25) + sum(per_model)) / 1e9
  if (gigabytes > control$memory_limit) {
    abort_tlnp(
      c(
        "This fit would need about {signif(gigabytes, 2)} GB of memory, for
         {count_text(rows)} training rows of {count_text(width)} encoded columns.",
        i = "Use a smaller model or fewer columns, or raise the control's {.arg memory_limit}."
      ),
      "size"
    )
  }
}
