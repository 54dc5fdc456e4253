# The bridge that every interface crosses: rows in, detector out.

fit_detector <- function(design, rows, settings, call) {
  control <- settings$control
  check_limits(c(columns = length(design$columns), sources = length(rows$sources)))
  seed <- sample.int(.Machine$integer.max, 1)

  rows <- describe_rows(rows, control$threads)
  design <- without_identifiers(design, rows$units$identifiers)
  rows <- compare_by(rows, setdiff(rows$compared, names(design$ignored)))
  given <- count_rows(rows$table, rows$sources)$sources
  prevalence <- abnormal_share(slice_rows(rows$table, rows$table$domain == 0))
  settings$by_folds <- calibrates_by_folds(design, rows, settings)
  # From here until the threshold, nothing learns from the calibration rows.
  rows$table <- decide_rows(rows, settings)
  training <- training_rows(rows$table)
  counts <- count_rows(training, rows$sources)
  runtime <- new_runtime(control$threads, control$progress)
  encoded <- learn_predictors(design, rows, settings, runtime)
  features <- encoded$features
  encoded$clocks <- reads_clock(features$name, names(rows$clocks), design$terms)
  width <- sum(lengths(features$encoded))
  taught <- features$kind == "source rate"
  own_features <- if (any(taught)) which(!taught)
  plan <- make_plan(settings, c(counts, list(own_features = own_features)), width)
  warn_unread(unread_settings(plan, control), settings$method)
  check_size(plan, counts, width, control)
  trained <- train(plan, encoded, training, seed, runtime)

  fit <- list(
    outcome = c(list(name = enc2utf8(design$outcome), term = design$outcome_term), rows$classes),
    keys = rows$keys[!names(rows$keys) %in% c("named", "memory_limit")],
    custom = trained$custom,
    threads = control$threads,
    call = slim_call(call)
  )
  fit <- with_program(fit, encoded$schema, c(encoded$steps, trained$steps))
  rows$compared <- intersect(rows$compared, predictor_names(fit$schema))
  fit$fingerprints <- new_fingerprints(rows, training)
  trained_on <- slice_rows(rows$table, rows$table$role == "training" & rows$table$domain == 0)
  fit$reference <- new_reference(fit$schema, rows, trained_on, prevalence)

  fit <- finish_fit(fit, rows, training, encoded, plan, trained, settings)
  fit$units <- learned_units(rows$units, fit$calibration)
  fit$report <- c(
    fit$report,
    list(trained = counts, given = given, features = count_features(features))
  )
  fit$report$ignored <- c(design$ignored, encoded$ignored)
  keepers <- row_keepers(fit, slice_rows(training, training$domain == 0))
  fit$report$keepers <- union(keepers, encoded$keepers)
  for (text in keeper_text(fit$report$keepers)) {
    inform_tlnp("rows_kept", "{text}")
  }
  inform_giveaways(fit$report$giveaways)
  write_log(fit, control)
  seal_fit(fit)
}

# What follows from the trained models' scores: probabilities, the one-class score, the threshold
# and the report.
finish_fit <- function(fit, rows, training, encoded, plan, trained, settings) {
  # Of the sources' rows, the report shows only a sample of the abnormal ones.
  from_sources <- evenly(which(training$domain > 0 & training$abnormal), 1000)
  source_columns <- lapply(encoded$columns, `[`, from_sources)
  training <- slice_rows(training, training$domain == 0)
  encoded$columns <- lapply(encoded$columns, `[`, seq_len(nrow(training)))
  run <- load_steps(trained$steps, names(encoded$columns), "blend", fit$custom)
  training$blend <- run(encoded$columns, fit$threads)$blend
  held_out <- trained$held_out
  crossed <- held_out$center + held_out$spread * c(held_out$normal, held_out$abnormal)
  expected <- expected_normals(training, held_out, if (settings$method == "blend") crossed)
  cases <- held_out_cases(training, held_out)
  ranked <- ranked_cases(cases, training, held_out)
  fit$probability <- learn_probability(expected, ranked, fit$reference$prevalence)
  one_class <- NULL
  if (is_default_blend(settings) && settings$control$one_class) {
    one_class <- learn_one_class(encoded, training, expected, cases$score, settings)
    fit <- with_program(fit, encoded$schema, c(encoded$steps, trained$steps, list(one_class$step)))
    training$unusual <- one_class$scores
    cases$score <- one_class$adjusts(cases$score)
    trained$record$by_source <- lapply(trained$record$by_source, one_class$adjusts)
  }
  fit$report <- new_report(plan, trained, training, cases, rows$sources)
  fit$report$one_class <- one_class$report

  held <- score_table(fit, rows, rows$table$role %in% c("calibration", "test"))
  origin <- if (is.null(settings$delta)) "training" else "held_out"
  if (settings$by_folds) {
    origin <- "folds"
    training$blend <- crossed[seq_len(nrow(training))]
  }
  normal <- list(table = slice_rows(training, !training$abnormal), labels = list())
  calibrating <- if (origin == "held_out") held else normal
  fit$calibration <- calibrate_on(fit, calibrating, rows, origin, settings$alpha, settings$delta)
  if (!settings$by_folds) {
    training$blend <- held_out_scores(training, held_out, fit$calibration)
  }
  members <- find_members(fit$calibration, rows$groups)
  fit$report$held_out$group <- members[cases$group]
  scored <- vctrs::vec_rbind(training[names(held$table)], held$table)
  scored$group <- fit$calibration$slots[members[scored$group]]
  scored <- with_scores(scored, fit$calibration)
  fit$rows <- new_row_record(rows$target_rows, scored, fit$calibration)
  fit$report$giveaways <- find_giveaways(encoded, training)
  fit$report$source_scores <- sort(run(source_columns, fit$threads)$blend)
  fit
}

# How new normal rows should score: as the `crossed` ones. A method that trains once more after its
# folds has none, as its score has a scale and shape that only its training rows show.
expected_normals <- function(training, held_out, crossed) {
  normal <- slice_rows(training, !training$abnormal)
  scores <- if (!is.null(crossed)) {
    crossed[seq_len(nrow(normal))]
  } else {
    own <- sort(normal$blend)[rank(held_out$normal, ties.method = "first")]
    (mean(own) + score_spread(own) * held_out$normal + own) / 2
  }
  sample_of(normal, score = scores)
}

# The held-out p-values of the target's abnormal rows, if they could be held out.
held_out_cases <- function(training, held_out) {
  cases <- slice_rows(training, which(training$abnormal)[seq_along(held_out$p_values)])
  c(sample_of(cases, score = held_out$p_values), list(group = cases$group))
}

ranked_cases <- function(cases, training, held_out) {
  normal <- slice_rows(training, !training$abnormal)
  scores <- training$blend[training$abnormal][seq_along(held_out$abnormal)]
  tied <- core_shares(new_sample(normal$blend, normal$weight), scores)$at
  normal <- new_sample(held_out$normal, normal$weight)
  replace(cases, "score", list(spread_p_values(normal, held_out$abnormal, tied)))
}

new_runtime <- function(threads, progress = FALSE, frame = parent.frame()) {
  if (!progress) {
    return(list(threads = threads, progress = NULL))
  }
  bar <- cli::cli_progress_bar("Training", total = 1000, auto_terminate = FALSE, .envir = frame)
  list(threads = threads, progress = function(done, total) {
    cli::cli_progress_update(id = bar, set = floor(999 * done / max(total, 1)))
  })
}

# Calls the core. Adds to its result the `steps` from the features to the blend's score, and what
# those need of the `custom` models.
train <- function(plan, encoded, training, seed, runtime) {
  viewed <- assign_views(plan$models, encoded$features)
  models <- Map(c, viewed$models, number = seq_along(viewed$models))
  custom <- lapply(models, function(model) if (model$family == "custom") list2env(model$functions))
  plan[c("models", "seed")] <- list(lapply(models, live_model, custom), seed)
  views <- lapply(viewed$views, function(view) {
    c(view, list(columns = encoded$columns[view$inputs]))
  })
  trained <- with_core_errors(core_fit(views, training, plan, runtime))
  ensemble <- trained$ensemble
  trained$custom <- lapply(seq_along(models), function(number) {
    stored_custom(custom[[number]], ensemble$parameters[ensemble$model == number])
  })
  trained$steps <- steps_behind(c(viewed$views, ensemble_steps(models, ensemble)), "blend")
  trained
}
