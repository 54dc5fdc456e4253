# The blend's constants, its default models, and the settings that it tries for each model.

blend_constants <- list(
  # The abnormal target rows at which the penalties apply as they are written, and up to which the
  # temperature does.
  usual_rows = 50,
  few_rows = 12,
  # A row's smoothed miss is plogis(log(p / alpha) / softness).
  softness = 1.3,
  # A candidate's weight is its prior times exp(-misses / temperature).
  temperature = 0.55,
  # Candidates with less of the weight are dropped.
  negligible = 0.004,
  # A source's shares of the abnormal weight. The second rises until no target row weighs more than
  # 1 / `spread_rows`.
  shares = c(0.5, 0.8, 1),
  spread_rows = 250,
  # The prior of all sources together, where the target alone has 1: without their normal rows, and
  # with them.
  source_priors = c(1.2, 2.5),
  # Of several sources, the pools take this part of it. Past `most_apart`, only the default's linear
  # models try each alone, and a second pool has the useful ones: those whose misses exceed the best
  # source's by at most `useful_margin` times the root of the abnormal rows.
  pooled_prior = 0.75,
  most_apart = 3,
  useful_margin = 0.5,
  # With few rows, a p-value over one half adds up to this much to a miss, so that a source that
  # points the wrong way shows.
  backwards = 4,
  training = list(
    steps_per_epoch = 15,
    tolerance = 1e-4,
    learning_rate = 0.03,
    epochs = 20,
    batch_size = 256,
    validation = 0
  )
)

# Unlike models make unlike errors, which averaging removes. Each amends its family's recipe, and
# leaves out the `mixes` (see source_mixes()) in which it adds nothing to the others. A fold takes
# about `source_rows` of each class of a source, as the folds together see the rest.
default_models <- function(hidden_units = 12, trees = NULL) {
  with_recipe <- function(model, ...) {
    model$recipe <- list(shares = blend_constants$shares[-1], ...)
    model
  }
  models <- list(
    with_recipe(
      model_linear(),
      scaling = "robust",
      penalty = c(0.4, 0.004),
      prior = 0.5,
      source_rows = 1200,
      screens = TRUE
    ),
    with_recipe(model_linear(), scaling = "rank", penalty = c(0.4, 0.004), mixes = "target"),
    with_recipe(model_linear(sparse = TRUE), scaling = "robust", prior = 0.1, source_rows = 1200),
    with_recipe(
      model_mlp(hidden_units),
      training = list(steps_per_epoch = 10, batch_size = 128, learning_rate = 0.02)
    ),
    with_recipe(model_boost(trees), mixes = c("target", "source"), source_rows = 4000),
    # For weak signals, which the long run overfits.
    with_recipe(
      model_boost(40, 5, learning_rate = 0.07),
      mixes = c("target", "abnormal", "source"),
      source_rows = 1200
    ),
    with_recipe(model_boost(trees %||% 60, 4, Inf, 0.12, 512), mixes = "target", grows = TRUE),
    with_recipe(
      model_boost(trees %||% 150, 4, Inf, 0.12, 768),
      mixes = c("abnormal", "both"),
      prior = 4,
      grows = TRUE
    ),
    with_recipe(
      model_boost(trees %||% 120, 6, Inf, 0.1, 1024),
      mixes = "source",
      normal_weight = 0.7,
      penalty = 4e-4,
      decay = 0
    )
  )
  structure(models, default = TRUE)
}

# With many abnormal target rows, the default's greedy trees are deeper, and more of them learn more
# slowly.
grow_trees <- function(model, target_rows) {
  more <- effort(target_rows)
  if (isTRUE(model$recipe$grows)) {
    model$trees <- round(model$trees * more^1.25)
    model$learning_rate <- model$learning_rate / more^1.5
    model$depth <- min(round(model$depth + 2 * log2(more)), 6)
    model$sample_rows <- round(model$sample_rows * more)
  }
  model
}

# Only the default blend gets the columns' differences and the one-class score. A model that the
# user chose is the whole score, on the columns as they are.
is_default_blend <- function(settings) {
  settings$method == "blend" &&
    (is.null(settings$models) || isTRUE(attr(settings$models, "default")))
}

# For each family: the scalings and penalties to try, the normal rows' share of the weight, and the
# power by which the penalty falls as the effective number of abnormal rows grows.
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
  # Every row weighs the same, and the penalty is in rows.
  greedy = list(scaling = "robust", penalty = 2),
  custom = list(scaling = "robust", penalty = 0, normal_weight = 0.75, decay = 0)
)

blend_recipe <- function(model, counts, width) {
  recipe <- blend_recipes[[model_kind(model)]]
  recipe[names(model$recipe)] <- model$recipe
  # The lasso must exceed the largest slope that noise columns have by chance. Trees with
  # many abnormal rows can afford to follow them closely.
  scale <- switch(
    model_kind(model),
    sparse = sqrt(log(width + 1)),
    boost = effort(counts$evidence)^-1.5,
    1
  )
  recipe$penalty <- signif(recipe$penalty * scale, 2)
  # Many abnormal rows can choose for themselves, and among more candidates.
  more <- effort(counts$evidence)
  recipe$prior <- min(recipe$prior %||% 1, max((recipe$prior %||% 1) / more^2, 1))
  if (more > 1.5 && model_kind(model) == "boost") {
    recipe$mixes <- NULL
  }
  recipe
}
