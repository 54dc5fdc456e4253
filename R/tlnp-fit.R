# The bridge that every interface crosses: rows in, detector out.

fit_detector <- function(design, rows, settings, call) {
  control <- settings$control
  check_limits(c(columns = length(design$columns), sources = length(rows$sources)))
  seed <- sample.int(.Machine$integer.max, 1)

  # From here until the threshold, nothing learns from the calibration rows.
  normals <- split_normals(rows$target$normal, nrow(design$data), settings)
  parts <- training_parts(rows, normals$training, settings$method)
  counts <- vapply(parts, `[[`, numeric(2), "counts")
  args <- vapply(parts, `[[`, "", "arg")
  preprocessor <- learn_preprocessor(design, parts[[1]]$frame)
  predictors <- lapply(parts, function(part) preprocess(preprocessor, part$frame, part$arg))
  check_text_columns(design, predictors[[1]])
  runtime <- new_runtime(control$threads, control$progress)
  encoded <- learn_encoder(predictors, args, control, runtime)
  width <- sum(feature_widths(encoded$encoder))
  plan <- make_plan(settings, counts, width)
  check_size(plan, counts, width, control)
  trained <- train(plan, encoded, counts, seed, runtime)

  fit <- list(
    detector = c(
      list(outcome = enc2utf8(design$outcome)),
      rows$classes,
      list(encoder = encoded$encoder),
      trained[c("models", "ensemble")],
      list(probability = learn_probability(trained$held_out, trained$scores[[1]], rows$target))
    ),
    preprocessor = preprocessor,
    custom = trained$custom,
    domain = rows$domain,
    threads = control$threads,
    report = new_report(plan, trained, rows, counts, encoded$ignored),
    call = slim_call(call)
  )
  fit <- if (is.null(settings$delta)) {
    # The paper's methods have tuned their own threshold, which is 0.
    own_threshold <- if (settings$method != "blend") 0
    new_tlnp(fit, calibrate(fit$detector, trained$scores[[1]], settings$alpha, NULL, own_threshold))
  } else {
    scored <- score_rows(fit, design$data, normals$calibration, "data")
    check_unseen_rows(scored$scores, unlist(trained$scores[c(TRUE, FALSE)][-1]), "source")
    calibrate_on(fit, scored, settings$alpha, settings$delta)
  }
  write_log(fit, control)
  fit
}

# The training rows of the target and of each source, normal rows first, each class in random order.
training_parts <- function(rows, training_normals, method) {
  part <- function(domain, normal) {
    list(
      frame = slice_rows(domain$frame, c(normal, shuffle(domain$abnormal))),
      arg = domain$arg,
      counts = c(length(normal), length(domain$abnormal))
    )
  }
  target <- part(rows$target, training_normals)
  if (startsWith(method, "target_")) {
    return(list(target))
  }
  c(
    list(target),
    lapply(rows$sources, function(source) {
      part(source, if (method == "blend") shuffle(source$normal))
    })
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
train <- function(plan, encoded, counts, seed, runtime) {
  models <- plan$models
  custom <- lapply(models, function(model) if (model$family == "custom") list2env(model$functions))
  plan$models <- Map(live_model, models, custom, list(encoded$encoder))
  plan$seed <- seed
  trained <- with_core_errors(core_fit(encoded$columns, counts, encoded$encoder, plan, runtime))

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
    model[setdiff(names(model), c("training", "functions", "adapts_penalty", "name"))]
  })
  trained
}

calibrate_on <- function(fit, scored, alpha, delta) {
  # Labels that only calibration rows have are not news to the user.
  fit$calibration_labels <- scored$unseen
  new_tlnp(fit, calibrate(fit$detector, scored$scores, alpha, delta))
}
