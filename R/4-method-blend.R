# The blend's candidates: each model at each share of each source.

# Unlike models make unlike errors, which averaging removes. The short boosting run is for weak
# signals, which the long one overfits.
default_models <- function(hidden_units = 24, trees = NULL) {
  list(
    model_linear(),
    model_linear(sparse = TRUE),
    model_mlp(hidden_units),
    model_boost(trees),
    model_boost(40, 5, learning_rate = 0.07)
  )
}

# For each family: the scalings and penalties to try, the normal rows' share of the weight, and the
# power by which the penalty falls as the effective number of abnormal rows grows past 50.
# The sparse models have a lower prior, as they dilute the blend where every column counts.
blend_recipes <- list(
  linear = list(
    scaling = c("robust", "rank", "robust", "rank"),
    penalty = c(0.4, 0.4, 0.004, 0.004),
    normal_weight = 0.9,
    decay = 0.25
  ),
  sparse = list(
    scaling = c("robust", "rank"),
    penalty = 0.014,
    normal_weight = 0.9,
    decay = 0.5,
    prior = 0.2
  ),
  quadratic = list(scaling = "robust", penalty = c(0.5, 0.03), normal_weight = 0.9, decay = 0.25),
  kernel = list(scaling = "rank", penalty = 0.001, normal_weight = 0.75, decay = 0.5),
  mlp = list(
    scaling = c("rank", "robust"),
    penalty = c(0.022, 0.03),
    normal_weight = 0.75,
    decay = 0.3
  ),
  torch = list(scaling = "robust", penalty = 0.02, normal_weight = 0.75, decay = 0.3),
  boost = list(scaling = "robust", penalty = 0.008, normal_weight = 0.93, decay = 0.55),
  custom = list(scaling = "robust", penalty = 0, normal_weight = 0.75, decay = 0)
)

blend_recipe <- function(model, counts, width) {
  recipe <- blend_recipes[[model_kind(model)]]
  # The lasso must exceed the largest slope that noise columns have by chance. Trees with
  # many abnormal rows can afford to follow them closely.
  scale <- switch(
    model_kind(model),
    sparse = sqrt(log(width + 1)),
    boost = effort(counts$target$abnormal)^-1.5,
    1
  )
  recipe$penalty <- signif(recipe$penalty * scale, 2)
  recipe
}

plan_blend <- function(settings, counts, width) {
  control <- settings$control
  training <- training_settings(
    control,
    list(
      tolerance = 1e-4,
      learning_rate = 0.03,
      epochs = 20,
      steps_per_epoch = round(15 * effort(counts$target$abnormal)),
      batch_size = 256,
      validation = 0,
      schedule = new_schedule("cosine")
    )
  )
  models <- do.call(
    c,
    lapply(settings$models %||% default_models(), function(model) {
      model_variants(model, blend_recipe(model, counts, width), training, control)
    })
  )
  mixes <- blend_mixes(counts, control$lambda_source)
  candidates <- vctrs::vec_rbind(
    !!!lapply(seq_along(models), function(m) {
      recipe <- blend_recipe(models[[m]], counts, width)
      mixes$model <- m
      mixes$prior <- mixes$prior * (recipe$prior %||% 1)
      mixes$weights <- lapply(mixes$weights, `*`, c(recipe$normal_weight, 1 - recipe$normal_weight))
      mixes$penalty_scale <- (mixes$rows / 50)^-(recipe$decay * models[[m]]$adapts_penalty)
      mixes
    })
  )
  list(models = models, candidates = candidates, kept_trainings = nrow(mixes) * control$folds)
}

# The ways to use the sources. A source takes its share of the abnormal weight and, where
# `source_normals` is set, the same share of the normal weight.
source_mixes <- function(counts, lambdas) {
  target_rows <- counts$target$abnormal
  # In the second share, no target row weighs more than 1 / 250.
  shares <- if (is.null(lambdas)) {
    c(0.5, max(0.8, 1 - target_rows / 250), 1)
  } else {
    1 / (1 + 1 / lambdas)
  }
  if (target_rows == 0) {
    shares <- 1
  }
  mixes <- vctrs::vec_expand_grid(
    source = seq_len(nrow(counts$sources)),
    source_normals = c(FALSE, TRUE),
    share = sort(unique(shares[shares > 0]))
  )
  # Alone and without its normal rows, a source teaches mostly how the sites differ.
  wasted <- is.null(lambdas) & target_rows > 0 & mixes$share == 1
  mixes <- vctrs::vec_slice(
    mixes,
    ifelse(mixes$source_normals, counts$sources$normal[mixes$source] > 0, !wasted)
  )
  # Together they have about the prior of the target alone, and more with source normals.
  prior <- ifelse(mixes$source_normals, 2.5, 1.2)
  kind <- vctrs::vec_group_id(mixes[c("source", "source_normals")])
  mixes$prior <- prior / tabulate(kind)[kind] / nrow(counts$sources)
  mixes
}

# Every mix with its weight for each row group within a class, and its effective number of abnormal
# rows.
blend_mixes <- function(counts, lambdas) {
  target_rows <- counts$target$abnormal
  alone <- vctrs::data_frame(source = 0L, source_normals = FALSE, share = 0, prior = 1)
  mixes <- vctrs::vec_rbind(if (target_rows > 0) alone, source_mixes(counts, lambdas))
  mixes$weights <- Map(
    function(share, source_normals, source) {
      moved <- c(share * source_normals, share)
      weights <- matrix(0, 2, nrow(counts$sources) + 1)
      weights[, source + 1] <- moved
      weights[, 1] <- 1 - moved
      c(weights)
    },
    mixes$share,
    mixes$source_normals,
    mixes$source
  )
  source_rows <- c(target_rows, counts$sources$abnormal)[mixes$source + 1]
  mixes$rows <- 1 / ((1 - mixes$share)^2 / max(target_rows, 1) + mixes$share^2 / source_rows)
  mixes
}

# Labels that tell the variants of a model apart.
model_labels <- function(models) {
  labels <- vapply(models, model_label, "")
  for (setting in c("trees", "scaling", "penalty")) {
    values <- vapply(models, function(model) toString(model[[setting]]), "")
    varies <- labels %in% labels[values != values[match(labels, labels)]]
    labels[varies] <- paste0(labels, ", ", setting, " ", values)[varies]
  }
  make.unique(labels, " ")
}

blend_trainings <- function(record, plan, source_names) {
  candidates <- plan$candidates
  tibble::new_tibble(list(
    family = vapply(plan$models, model_label, "")[candidates$model],
    model = model_labels(plan$models)[candidates$model],
    source = c(NA_character_, source_names)[candidates$source + 1],
    share = candidates$share,
    source_normals = candidates$source_normals,
    error = nan_to_na(record$error),
    weight = record$weight,
    curve = record$curve
  ))
}
