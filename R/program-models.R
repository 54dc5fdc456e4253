# The steps from the features to the blend's score.

# Each model reads the first `width` columns of a `view`: some features in one scaling. Models share
# a view where they can. A model's `columns` are its features, and by default all.
assign_views <- function(models, features) {
  wanted <- lapply(models, function(model) {
    list(scaling = model$scaling, columns = model$columns %||% seq_len(nrow(features)))
  })
  longest <- unique(wanted[order(-lengths(lapply(wanted, `[[`, "columns")))])
  homes <- lapply(wanted, function(own) {
    starts <- function(view) view$columns[seq_along(own$columns)]
    Find(
      function(view) view$scaling == own$scaling && identical(starts(view), own$columns),
      longest
    )
  })
  views <- unique(homes)
  steps <- Map(view_step, views, paste("view", seq_along(views)), list(features))
  for (m in seq_along(models)) {
    view <- vctrs::vec_match(homes[m], views)
    width <- sum(lengths(features$encoded[wanted[[m]]$columns]))
    names <- if (models[[m]]$family == "custom") steps[[view]]$features[seq_len(width)]
    models[[m]] <- c(models[[m]], list(view = view, width = width, features = names))
  }
  list(models = models, views = steps)
}

view_step <- function(view, output, features) {
  own <- slice_rows(features, view$columns)
  scales <- list(
    robust = "spread",
    rank = c("knots", "knot_scores"),
    standard = c("mean", "deviation")
  )
  arrays <- own[c("levels", "flags_missing", "scaled", "median", scales[[view$scaling]])]
  step <- rlang::exec(new_step, "encode", own$value, output, scaling = view$scaling, !!!arrays)
  c(step, list(features = make.unique(unlist(own$encoded))))
}

# What a step keeps of a model that the core does not run by itself.
hosted_fields <- c("family", "width", "features", "module", "hidden_units", "activation", "dropout")

# The `ensemble` has the `model`, `weight` and `parameters` of each member, and an `intercept`.
ensemble_steps <- function(models, ensemble, output = "blend") {
  view_of <- function(number) paste("view", models[[number]]$view)
  hosted <- vapply(models, `[[`, "", "family")[ensemble$model] %in% c("torch", "custom")
  members <- lapply(which(!hosted), function(i) {
    model <- models[[ensemble$model[i]]]
    core_model_steps(
      model,
      ensemble$parameters[[i]],
      view_of(ensemble$model[i]),
      paste("member", i)
    )
  })
  calls <- lapply(unique(ensemble$model[hosted]), function(number) {
    own <- ensemble$model == number
    step <- new_step("model", view_of(number), paste("model", number))
    step$arrays <- list(parameters = ensemble$parameters[own], weights = ensemble$weight[own])
    model <- models[[number]][intersect(hosted_fields, names(models[[number]]))]
    c(step, list(model = c(model, number = number, device = "cpu")))
  })
  inputs <- c(sprintf("member %d", which(!hosted)), step_fields(calls, "output"))
  weights <- c(ensemble$weight[!hosted], rep(1, length(calls)))
  total <- new_step("sum", inputs, output, weights = weights, intercept = ensemble$intercept)
  c(do.call(c, members), calls, list(total))
}

# A model as the core takes it, with what cannot be stored: a path, or callbacks.
live_model <- function(model, custom) {
  switch(
    model$family,
    torch = c(model, program = torch_worker()),
    custom = c(model, custom_callbacks(custom[[model$number]], model$features)),
    model
  )
}
