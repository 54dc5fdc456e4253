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
  mixes <- blend_mixes(counts, control$lambda_source)
  candidates <- vctrs::vec_rbind(
    !!!lapply(seq_along(models), function(m) {
      recipe <- blend_recipe(models[[m]], counts, width)
      mixes$model <- m
      mixes$prior <- mixes$prior * (recipe$prior %||% 1)
      mixes$normal_weights <- lapply(mixes$normal_weights, `*`, recipe$normal_weight)
      mixes$abnormal_weights <- lapply(mixes$abnormal_weights, `*`, 1 - recipe$normal_weight)
      mixes$penalty_scale <- (mixes$rows / constants$usual_rows)^-(recipe$decay *
        models[[m]]$adapts_penalty)
      mixes
    })
  )
  # It rises with the rows, as close candidates are still better averaged than chosen among.
  temperature <- constants$temperature * sqrt(max(1, target_rows / constants$usual_rows))
  # Misses are counted over all rows, which may be worth fewer.
  temperature <- temperature * max(1, counts$target$abnormal / max(target_rows, 1))
  list(
    core = "blend",
    settings = c(candidates, constants[c("softness", "negligible")], temperature = temperature),
    models = models,
    kept_trainings = nrow(mixes) * control$folds
  )
}

# The ways to use the sources. A source takes its share of the abnormal weight and, where
# `source_normals` is set, the same share of the normal weight.
source_mixes <- function(counts, lambdas) {
  target_rows <- counts$evidence
  shares <- if (is.null(lambdas)) {
    pmax(blend_constants$shares, c(0, 1 - target_rows / blend_constants$spread_rows, 0))
  } else {
    1 / (1 + 1 / lambdas)
  }
  if (target_rows == 0) {
    shares <- 1
  }
  mixes <- vctrs::vec_expand_grid(
    source = which(counts$sources$abnormal > 0),
    source_normals = c(FALSE, TRUE),
    share = sort(unique(shares[shares > 0]))
  )
  # Alone and without its normal rows, a source teaches mostly how the sites differ.
  wasted <- is.null(lambdas) & target_rows > 0 & mixes$share == 1
  mixes <- vctrs::vec_slice(
    mixes,
    ifelse(mixes$source_normals, counts$sources$normal[mixes$source] > 0, !wasted)
  )
  prior <- blend_constants$source_priors[mixes$source_normals + 1]
  kind <- vctrs::vec_group_id(mixes[c("source", "source_normals")])
  mixes$prior <- prior / tabulate(kind)[kind] / nrow(counts$sources)
  mixes
}

# Every mix with its weight for each domain within a class, and its effective number of abnormal
# rows.
blend_mixes <- function(counts, lambdas) {
  target_rows <- counts$evidence
  alone <- vctrs::data_frame(source = 0L, source_normals = FALSE, share = 0, prior = 1)
  mixes <- vctrs::vec_rbind(if (target_rows > 0) alone, source_mixes(counts, lambdas))
  by_domain <- function(share, source) {
    replace(numeric(nrow(counts$sources) + 1), c(source + 1, 1), c(share, 1 - share))
  }
  mixes$normal_weights <- Map(by_domain, mixes$share * mixes$source_normals, mixes$source)
  mixes$abnormal_weights <- Map(by_domain, mixes$share, mixes$source)
  source_rows <- c(target_rows, counts$sources$abnormal)[mixes$source + 1]
  mixes$rows <- 1 / ((1 - mixes$share)^2 / max(target_rows, 1) + mixes$share^2 / source_rows)
  mixes
}

report_blend <- function(record, plan, sources) {
  candidates <- plan$settings
  used <- record$weight * candidates$share
  list(
    trainings = tibble::new_tibble(list(
      family = vapply(plan$models, model_label, "")[candidates$model],
      model = model_labels(plan$models)[candidates$model],
      source = c(NA_character_, sources)[candidates$source + 1],
      share = candidates$share,
      source_normals = candidates$source_normals,
      error = nan_to_na(record$error),
      weight = record$weight,
      curve = lapply(record$curve, curve_matrix)
    )),
    source_weights = vapply(seq_along(sources), function(s) sum(used[candidates$source == s]), 0),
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
