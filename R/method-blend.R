# The blend: each model at each share of each source, weighted by its held-out misses.

method_blend <- function() {
  new_method(
    loss = "logistic",
    source_rows = c("normal", "abnormal"),
    plan = plan_blend,
    reads = function(plan) c("lambda_source", if (plan$is_default) "one_class"),
    report = report_blend,
    describe = describe_blend,
    plot = plot_transfer
  )
}

plan_blend <- function(settings, counts, width) {
  control <- settings$control
  constants <- blend_constants
  target_rows <- counts$evidence
  variants <- function(model) {
    model <- grow_trees(model, target_rows)
    model$recipe <- blend_recipe(model, counts, width)
    model_variants(model, model$recipe, blend_training(model$recipe, control, target_rows), control)
  }
  models <- do.call(c, lapply(settings$models %||% default_models(), variants))
  candidates <- blend_candidates(models, counts, is_default_blend(settings), control$lambda_source)
  used <- sort(unique(candidates$model))
  models <- models[used]
  candidates$model <- candidates$variant <- match(candidates$model, used)
  # Candidates with no source get copies of the models, which do not read what the sources taught.
  if (!is.null(counts$own_features)) {
    candidates$model <- candidates$model + length(models) * (candidates$source == 0)
    models <- c(models, lapply(models, c, list(columns = counts$own_features)))
  }
  # It rises with the rows, as close candidates are still better averaged than chosen among.
  temperature <- constants$temperature * sqrt(max(1, target_rows / constants$few_rows))
  # Misses are counted over all rows, which may be worth fewer.
  inflation <- max(1, counts$target$abnormal / max(target_rows, 1))
  list(
    core = "blend",
    settings = c(
      candidates,
      constants[c("softness", "negligible")],
      temperature = temperature * inflation,
      backwards = constants$backwards * min(1, 3 / target_rows)^2,
      screened = sum(candidates$source == nrow(counts$sources) + 2),
      useful_margin = constants$useful_margin * sqrt(target_rows) * inflation
    ),
    models = models,
    is_default = is_default_blend(settings),
    kept_trainings = nrow(candidates) / length(models) * control$folds
  )
}

blend_training <- function(recipe, control, target_rows) {
  defaults <- blend_constants$training
  defaults[names(recipe$training)] <- recipe$training
  defaults$steps_per_epoch <- round(defaults$steps_per_epoch * effort(target_rows))
  training_settings(control, c(defaults, list(schedule = new_schedule("cosine"))))
}

report_blend <- function(record, plan, sources) {
  candidates <- plan$settings
  list(
    trainings = tibble::new_tibble(list(
      family = vapply(plan$models, model_label, "")[candidates$model],
      model = model_labels(plan$models[seq_len(max(candidates$variant))])[candidates$variant],
      source = c(NA_character_, sources, "(all sources)", "(useful sources)")[
        candidates$source + 1
      ],
      share = candidates$share,
      source_normals = candidates$source_normals,
      error = nan_to_na(record$error),
      weight = record$weight,
      curve = lapply(record$curve, curve_matrix)
    )),
    source_weights = c(record$shares[-1], numeric(length(sources)))[seq_along(sources)],
    by_source = record$by_source
  )
}

describe_blend <- function(trainings) {
  uses <- sprintf("%s share %.2g", trainings$source, trainings$share)
  uses <- paste0(uses, ifelse(trainings$source_normals, " with its normal rows", ""))
  vctrs::data_frame(
    label = paste0(trainings$model, ", ", ifelse(is.na(trainings$source), "no source", uses)),
    family = trainings$family,
    weight = trainings$weight,
    errors = sprintf("held-out error %.3f", trainings$error)
  )
}
