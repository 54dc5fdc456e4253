# The blend's candidates: each model at each share of each source.

default_models <- function() {
  list(model_linear(), model_mlp(), model_boost())
}

blend_variants <- function(family) {
  variants <- switch(family,
    linear = list(scaling = c("robust", "robust", "rank", "rank"), penalty = c(0.1, 0.01, 0.1, 0.01)),
    quadratic = list(scaling = "robust", penalty = 0.3),
    kernel = list(scaling = "robust", penalty = 0.003),
    boost = list(scaling = "robust", penalty = 0.05),
    list(scaling = "robust", penalty = 0.01)
  )
  vctrs::new_data_frame(variants)
}

plan_blend <- function(settings, counts) {
  control <- settings$control
  training <- training_settings(control, list(
    tolerance = 1e-4, learning_rate = 0.02, epochs = 20, steps_per_epoch = 10, batch_size = 256,
    validation = 0, schedule = new_schedule("cosine")
  ))
  models <- do.call(c, lapply(settings$models %||% default_models(), function(model) {
    model_variants(model, blend_variants(model$family), training, control)
  }))
  mixes <- blend_mixes(counts, control$lambda_source %||% c(1 / 3, 1, 4, Inf))
  model <- rep(seq_along(models), each = nrow(mixes))
  candidates <- vctrs::vec_rep(mixes, length(models))
  candidates$model <- model
  adapts <- vapply(models, `[[`, NA, "adapts_penalty")[model]
  candidates$penalty_scale <- ifelse(adapts, (candidates$rows / 50)^-0.25, 1)
  list(models = models, candidates = candidates, kept_trainings = nrow(mixes) * control$folds)
}

normal_weight <- 0.75

# The ways to weigh the row groups. A source takes its share of the abnormal weight and, where
# `source_normals` is set, the same share of the normal weight.
blend_mixes <- function(counts, lambdas) {
  shares <- if (counts[2, 1] == 0) 1 else sort(unique(1 / (1 + 1 / lambdas[lambdas > 0])))
  mixes <- expand.grid(
    share = shares, source_normals = c(FALSE, TRUE), source = seq_len(ncol(counts) - 1),
    KEEP.OUT.ATTRS = FALSE
  )
  mixes <- mixes[!mixes$source_normals | counts[1, mixes$source + 1] > 0, ]
  if (counts[2, 1] > 0) {
    mixes <- vctrs::vec_rbind(data.frame(share = 0, source_normals = FALSE, source = 0L), mixes)
  }
  mixes$weights <- Map(function(share, source_normals, source) {
    moved <- c(share * source_normals, share)
    weights <- matrix(0, 2, ncol(counts))
    weights[, source + 1] <- moved
    weights[, 1] <- 1 - moved
    c(weights * c(normal_weight, 1 - normal_weight))
  }, mixes$share, mixes$source_normals, mixes$source)
  # The effective number of abnormal rows.
  mixes$rows <- 1 / ((1 - mixes$share)^2 / max(counts[2, 1], 1) +
    mixes$share^2 / counts[2, mixes$source + 1])
  mixes$prior <- 1
  mixes
}

# Labels that tell the variants of a model apart.
model_labels <- function(models) {
  labels <- vapply(models, model_label, "")
  for (setting in c("scaling", "penalty")) {
    values <- vapply(models, function(model) format(model[[setting]]), "")
    varies <- labels %in% labels[values != values[match(labels, labels)]]
    labels[varies] <- paste0(labels, ", ", if (setting == "penalty") "penalty ", values)[varies]
  }
  make.unique(labels, " ")
}

blend_trainings <- function(record, plan, source_names) {
  candidates <- plan$candidates
  tibble::new_tibble(list(
    family = vapply(plan$models, model_label, "")[candidates$model],
    model = model_labels(plan$models)[candidates$model],
    source = c(NA_character_, source_names)[candidates$source + 1],
    share = candidates$share, source_normals = candidates$source_normals,
    error = nan_to_na(record$error), weight = record$weight, curve = record$curve
  ))
}
