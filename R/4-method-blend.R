# The blend: each model at each share of each source, weighted by its held-out misses.

method_blend <- function() {
  new_method(
    loss = "logistic",
    source_rows = c("normal", "abnormal"),
    plan = plan_blend,
    reads = function(plan) "lambda_source",
    report = report_blend,
    describe = describe_blend,
    plot = plot_transfer
  )
}

blend_constants <- list(
  # The abnormal target rows at which the penalties and the temperature apply as they are written.
  usual_rows = 50,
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
  # Of several sources, all pooled take this part of it. Past `most_apart`, only the default's
  # linear models try each alone.
  pooled_prior = 0.75,
  most_apart = 3,
  # With few rows, a p-value over one half adds up to this much to a miss, so that a source that
  # points the wrong way shows.
  backwards = 4,
  steps_per_epoch = 15,
  training = list(
    tolerance = 1e-4,
    learning_rate = 0.03,
    epochs = 20,
    batch_size = 256,
    validation = 0
  )
)

# Unlike models make unlike errors, which averaging removes. The short boosting run is for weak
# signals, which the long one overfits, and the greedy one for many abnormal rows.
default_models <- function(hidden_units = 24, trees = NULL) {
  models <- list(
    model_linear(),
    model_linear(sparse = TRUE),
    model_mlp(hidden_units),
    model_boost(trees),
    model_boost(40, 5, learning_rate = 0.07),
    model_boost(trees, splits = Inf)
  )
  structure(models, default = TRUE)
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
  # The lasso must exceed the largest slope that noise columns have by chance. Trees with
  # many abnormal rows can afford to follow them closely.
  scale <- switch(
    model_kind(model),
    sparse = sqrt(log(width + 1)),
    boost = effort(counts$evidence)^-1.5,
    1
  )
  recipe$penalty <- signif(recipe$penalty * scale, 2)
  recipe
}

plan_blend <- function(settings, counts, width) {
  control <- settings$control
  constants <- blend_constants
  target_rows <- counts$evidence
  training <- training_settings(
    control,
    c(
      constants$training,
      list(
        steps_per_epoch = round(constants$steps_per_epoch * effort(target_rows)),
        schedule = new_schedule("cosine")
      )
    )
  )
  models <- do.call(
    c,
    lapply(settings$models %||% default_models(), function(model) {
      model_variants(model, blend_recipe(model, counts, width), training, control)
    })
  )
  pools <- source_pools(counts$sources)
  candidates <- vctrs::vec_rbind(
    !!!lapply(seq_along(models), function(m) {
      model <- models[[m]]
      apart <- nrow(counts$sources) <= constants$most_apart ||
        !is_default_blend(settings) ||
        model_kind(model) == "linear"
      mixes <- model_mixes(
        model,
        blend_recipe(model, counts, width),
        counts,
        slice_rows(pools, apart | pools$source > nrow(counts$sources)),
        control$lambda_source
      )
      mixes$model <- rep(m, nrow(mixes))
      mixes
    })
  )
  # It rises with the rows, as close candidates are still better averaged than chosen among.
  temperature <- constants$temperature * sqrt(max(1, target_rows / constants$usual_rows))
  # Misses are counted over all rows, which may be worth fewer.
  temperature <- temperature * max(1, counts$target$abnormal / max(target_rows, 1))
  list(
    core = "blend",
    settings = c(
      candidates,
      constants[c("softness", "negligible")],
      temperature = temperature,
      backwards = constants$backwards * min(1, 3 / target_rows)^2
    ),
    models = models,
    kept_trainings = nrow(candidates) / length(models) * control$folds
  )
}

# Each source by itself and, if there are several, all of them as one more. `normal` and `abnormal`
# have the rows that each source brings.
source_pools <- function(sources) {
  used <- which(sources$abnormal > 0)
  members <- c(as.list(used), if (length(used) > 1) list(used))
  pooled <- blend_constants$pooled_prior * (length(used) > 1)
  rows <- function(counts) {
    lapply(members, function(chosen) counts * (seq_along(counts) %in% chosen))
  }
  vctrs::data_frame(
    source = c(used, nrow(sources) + 1L)[seq_along(members)],
    normal = rows(sources$normal),
    abnormal = rows(sources$abnormal),
    prior = c(rep((1 - pooled) / length(used), length(used)), pooled)[seq_along(members)]
  )
}

# The ways to use the pools. One takes its `share` of the abnormal weight and, where
# `source_normals` is set, its `normal_share` of the normal weight.
source_mixes <- function(counts, pools, lambdas, by_rows) {
  target_rows <- counts$evidence
  by_rows <- by_rows && is.null(lambdas)
  shares <- if (target_rows == 0 || by_rows) {
    1
  } else if (is.null(lambdas)) {
    pmax(blend_constants$shares, c(0, 1 - target_rows / blend_constants$spread_rows, 0))
  } else {
    1 / (1 + 1 / lambdas)
  }
  ways <- vctrs::vec_expand_grid(
    pool = seq_len(nrow(pools)),
    source_normals = c(FALSE, TRUE),
    share = sort(unique(shares[shares > 0]))
  )
  mixes <- vctrs::vec_cbind(slice_rows(pools, ways$pool), ways[-1])
  normal <- vapply(mixes$normal, sum, 0)
  abnormal <- vapply(mixes$abnormal, sum, 0)
  if (by_rows) {
    mixes$share <- abnormal / (abnormal + counts$target$abnormal)
  }
  mixes$normal_share <- mixes$source_normals *
    if (by_rows) normal / (normal + counts$target$normal) else mixes$share
  # Alone and without its normal rows, a source teaches mostly how the sites differ.
  wasted <- is.null(lambdas) & target_rows > 0 & mixes$share == 1
  mixes <- slice_rows(mixes, ifelse(mixes$source_normals, normal > 0, !wasted))
  kind <- vctrs::vec_group_id(mixes[c("source", "source_normals")])
  mixes$prior <- mixes$prior *
    blend_constants$source_priors[mixes$source_normals + 1] /
    tabulate(kind)[kind]
  mixes
}

# A model's candidates, with the weight of each domain in each class, and the penalty's scale.
model_mixes <- function(model, recipe, counts, pools, lambdas) {
  by_rows <- is.null(recipe$normal_weight)
  none <- list(numeric(nrow(counts$sources)))
  alone <- vctrs::data_frame(
    source = 0L,
    normal = none,
    abnormal = none,
    prior = 1,
    source_normals = FALSE,
    share = 0,
    normal_share = 0
  )
  mixes <- vctrs::vec_rbind(
    if (counts$evidence > 0) alone,
    source_mixes(counts, pools, lambdas, by_rows)
  )
  source_rows <- vapply(mixes$abnormal, sum, 0)
  if (by_rows) {
    normal_rows <- counts$target$normal + mixes$source_normals * vapply(mixes$normal, sum, 0)
    rows <- normal_rows + counts$target$abnormal + source_rows
    normal_weight <- normal_rows / rows
    penalty_scale <- 1 / rows
  } else {
    normal_weight <- recipe$normal_weight
    effective <- 1 /
      ((1 - mixes$share)^2 / max(counts$evidence, 1) + mixes$share^2 / pmax(source_rows, 1))
    penalty_scale <- (effective / blend_constants$usual_rows)^-recipe$decay
  }
  by_domain <- function(total, share, rows) total * c(1 - share, share * rows / max(sum(rows), 1))
  vctrs::data_frame(
    mixes[c("source", "source_normals", "share")],
    prior = mixes$prior * (recipe$prior %||% 1),
    normal_weights = Map(by_domain, normal_weight, mixes$normal_share, mixes$normal),
    abnormal_weights = Map(by_domain, 1 - normal_weight, mixes$share, mixes$abnormal),
    penalty_scale = penalty_scale^model$adapts_penalty
  )
}

report_blend <- function(record, plan, sources) {
  candidates <- plan$settings
  used <- Map(
    function(weight, domains) weight * domains[-1] / sum(domains),
    record$weight,
    candidates$abnormal_weights
  )
  list(
    trainings = tibble::new_tibble(list(
      family = vapply(plan$models, model_label, "")[candidates$model],
      model = model_labels(plan$models)[candidates$model],
      source = c(NA_character_, sources, "(all sources)")[candidates$source + 1],
      share = candidates$share,
      source_normals = candidates$source_normals,
      error = nan_to_na(record$error),
      weight = record$weight,
      curve = lapply(record$curve, curve_matrix)
    )),
    source_weights = Reduce(`+`, used),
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

plot_transfer <- function(report) {
  trainings <- report$own$trainings[setdiff(names(report$own$trainings), "curve")]
  if (anyNA(trainings$error)) {
    abort_tlnp("This plot needs a fit with at least two abnormal rows in the target.", "plot")
  }
  # Every line starts from its model's candidate with no source.
  alone <- trainings[is.na(trainings$source), ]
  lines <- vctrs::vec_unique(trainings[!is.na(trainings$source), c("source", "source_normals")])
  if (nrow(lines) == 0) {
    lines <- tibble::tibble(source = "No source", source_normals = FALSE)
  }
  starts <- vctrs::vec_rep(alone, nrow(lines))
  starts[names(lines)] <- vctrs::vec_rep_each(lines, nrow(alone))
  data <- vctrs::vec_rbind(starts, trainings[!is.na(trainings$source), ])
  data$panel <- in_given_order(
    paste0(data$source, ifelse(data$source_normals, ", with its normal rows", ""))
  )
  ggplot2::ggplot(data, ggplot2::aes(.data$share, .data$error, colour = .data$family)) +
    (if (nrow(report$trained$sources) > 0) ggplot2::geom_line(ggplot2::aes(group = .data$model))) +
    ggplot2::geom_point(ggplot2::aes(size = .data$weight), alpha = 0.7) +
    ggplot2::scale_size(range = c(0.8, 6), limits = c(0, NA)) +
    ggplot2::scale_x_continuous(limits = 0:1, breaks = c(0, 0.5, 1), labels = c("0", "0.5", "1")) +
    ggplot2::facet_wrap("panel", labeller = ggplot2::label_wrap_gen(30)) +
    plot_style(
      x = "The source's share of the abnormal weight",
      colour = NULL,
      size = "Weight in the blend",
      y = "Smoothed miss rate on held-out target rows"
    ) +
    ggplot2::theme(legend.box = "vertical")
}
