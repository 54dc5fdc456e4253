# The bridge that every interface crosses: rows in, detector out.

fit_detector <- function(design, rows, settings, call) {
  control <- settings$control
  check_limits(c(columns = length(design$columns), sources = length(rows$sources)))
  seed <- sample.int(.Machine$integer.max, 1)

  rows <- describe_rows(rows, control$calibration_rows)
  given <- count_rows(rows$table, rows$sources)$sources
  class_weights <- tapply(rows$table$weight * (rows$table$domain == 0), rows$table$abnormal, sum)
  # From here until the threshold, nothing learns from the calibration rows.
  rows$table <- decide_rows(rows, settings)
  training <- training_rows(rows$table)
  counts <- count_rows(training, rows$sources)
  runtime <- new_runtime(control$threads, control$progress)
  encoded <- learn_predictors(design, rows, settings, runtime)
  width <- sum(feature_widths(encoded$encoder))
  counts$source_columns <- source_rate_count(encoded$encoder)
  plan <- make_plan(settings, counts, width)
  warn_unread(unread_settings(plan, control), settings$method)
  check_size(plan, counts, width, control)
  trained <- train(plan, encoded, training, seed, runtime)

  fit <- list(
    outcome = c(list(name = enc2utf8(design$outcome)), rows$classes),
    keys = rows$keys,
    preprocessor = encoded$preprocessor,
    detector = c(list(encoder = encoded$encoder), trained[c("models", "ensemble")]),
    custom = trained$custom,
    threads = control$threads,
    call = slim_call(call)
  )
  # Of the sources' rows, the report shows only a sample of the abnormal ones.
  shown <- c(
    which(training$domain == 0),
    evenly(which(training$domain > 0 & training$abnormal), 1000)
  )
  fit$fingerprints <- new_fingerprints(training, rows$compared)
  training <- slice_rows(training, shown)
  encoded$columns <- lapply(encoded$columns, `[`, shown)
  training$score <- score_encoded(fit, encoded$columns, nrow(training))
  fit$detector$probability <- learn_probability(trained$held_out, training, class_weights)
  if (is_default_blend(settings)) {
    fit$detector$novelty <- learn_novelty(
      encoded,
      training,
      trained$held_out,
      counts$evidence,
      settings$alpha
    )
    novel <- core_novelty(encoded$columns, nrow(training), fit$detector$novelty)
    trained <- allow_for_novelty(trained, training, novel)
    training$score <- pmax(training$score, novel)
  }
  fit$calibration <- calibrate(fit, rows, training, settings)
  training$group <- calibration_groups(fit$calibration, rows$groups)[training$group]
  fit$report <- new_report(
    plan,
    trained,
    training,
    counts,
    given,
    c(design$ignored, encoded$ignored),
    find_giveaways(encoded, training)
  )
  write_log(fit, control)
  seal_fit(fit)
}

calibrate <- function(fit, rows, training, settings) {
  if (is.null(settings$delta)) {
    normal <- slice_rows(training, training$domain == 0 & !training$abnormal)
    calibration <- new_calibration(normal, "training", rows$units, rows$groups)
    return(set_thresholds(
      calibration,
      settings$alpha,
      NULL,
      find_method(settings$method)$threshold
    ))
  }
  calibrate_on(
    fit,
    rows,
    rows$table$role %in% c("calibration", "test"),
    "held_out",
    settings$alpha,
    settings$delta
  )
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

# Calls the core, and keeps the models that the ensemble uses.
train <- function(plan, encoded, training, seed, runtime) {
  models <- plan$models
  custom <- lapply(models, function(model) if (model$family == "custom") list2env(model$functions))
  plan$models <- Map(live_model, models, custom, list(encoded$encoder))
  plan$seed <- seed
  trained <- with_core_errors(core_fit(encoded$columns, training, encoded$encoder, plan, runtime))

  ensemble <- trained$ensemble
  used <- unique(ensemble$model)
  trained$ensemble$model <- match(ensemble$model, used)
  trained$custom <- lapply(used, function(m) {
    stored_custom(custom[[m]], ensemble$parameters[ensemble$model == m])
  })
  trained$models <- lapply(models[used], function(model) {
    if (model$family == "torch") {
      model$device <- "cpu"
    }
    model[intersect(saved_model_fields, names(model))]
  })
  trained
}
