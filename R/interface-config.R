#' Read a configuration file of tlnp-lib
#'
#' Turns the YAML file of the Python library tlnp-lib into arguments of [tlnp()], with that
#' library's defaults for absent keys. A key that is no setting here gets a message that names its
#' counterpart, and an unknown key is an error. Nothing in the file is evaluated.
#' `vignette("coming-from-tlnp-lib")` maps every key.
#'
#' @param path A string: the path of the file.
#' @return A named list of `alpha`, `delta` (which is `NULL`: no guarantee, as in tlnp-lib),
#'   `method`, `loss` and `control`, for [do.call()].
#' @examplesIf rlang::is_installed("yaml")
#' arguments <- read_tlnp_config(system.file("extdata", "config.yaml", package = "tlnp"))
#' set.seed(1)
#' rows <- tlnp_simulate()
#' do.call(tlnp, c(list(y ~ ., rows$target, rows$source, model = model_mlp(12)), arguments))
#' @export
read_tlnp_config <- function(path) {
  config <- check_keys(read_yaml_file(check_string(path)), config_keys)
  if (length(config) == 0) {
    abort_tlnp("config", "{.file {path}} sets nothing. Check that it is the right file.")
  }
  inform_counterparts(config)
  config <- fill_defaults(config, config_keys)
  loss <- config$loss_function_config
  losses <- c(ExponentialLoss = "exponential", LogisticLoss = "logistic", HingeLoss = "hinge")
  check_choice(loss$loss_function_type, names(losses), arg = "loss_function_type")
  band <- config_band(config)
  config_flag(loss$normalize_losses, "normalize_losses")
  columns <- config$cols_to_standardize
  standardised <- config_flag(config$data_standardization, "data_standardization") &&
    !identical(columns, numeric())
  columns <- if (standardised) columns
  if (identical(config$max_grad_norm, 0) || isFALSE(config$max_grad_norm)) {
    config$max_grad_norm <- Inf
  }
  limit <- check_number(config$lambda_limit, "(0, Inf]", arg = "lambda_limit")
  config$lambda_limit <- min(max(limit, 1 / limit), 1e12)
  check_count(columns, "[0, 1e6]", null = TRUE, size = NA, arg = "cols_to_standardize")
  control <- c(
    stats::setNames(config[config_settings], names(config_settings)),
    list(
      band = band$band,
      epsilon = band$epsilon,
      solver = "gradient",
      clip = loss$clip_value,
      scaling = if (standardised) "standard" else "none",
      scale_columns = if (!is.null(columns)) columns + 1,
      search = if (!is.null(config$initial_increment_factor)) "increment",
      increment = config$initial_increment_factor %||% 0.5
    ),
    config_optimizer(config$optimizer_config),
    config_log(config$debug_modes)
  )
  by_variance <- config_flag(config$perform_variance_method, "perform_variance_method")
  list(
    alpha = band$alpha,
    delta = NULL,
    method = if (by_variance) "paper_variance" else "paper",
    loss = losses[[loss$loss_function_type]],
    control = naming_keys(
      rlang::exec(tlnp_control, !!!control, schedule = config_schedule(config$scheduler_config))
    )
  )
}

# The settings of tlnp_control() that are a key under another name.
config_settings <- c(
  lambda_source = "lambda_source_list",
  lambda_limit = "lambda_limit",
  max_tries = "max_tuning_tries",
  selection_constant = "selection_constant",
  epochs = "num_epochs",
  batch_size = "batch_size",
  validation = "validation_split",
  patience = "early_stopping_patience",
  min_improvement = "early_stopping_min_delta",
  max_grad_norm = "max_grad_norm"
)

# Python takes 0 and 1 for false and true.
config_flag <- function(value, key) {
  check_flag(if (identical(value, 0) || identical(value, 1)) value == 1 else value, key)
}

naming_keys <- function(expr) {
  tryCatch(expr, tlnp_error_argument = function(error) {
    key <- stats::na.omit(config_settings[error$arg])
    problem <- paste0("The file has a bad value", if (length(key) > 0) " for {.field {key}}", ".")
    abort_tlnp("config", problem, x = "{conditionMessage(error)}")
  })
}

config_band <- function(config) {
  upper <- check_number(config$type1_error_upperbound, "(0, 1)", arg = "type1_error_upperbound")
  lower <- config$type1_error_lowerbound
  check_number(lower, paste0("[0, ", upper, "]"), null = TRUE, arg = "type1_error_lowerbound")
  if (is.null(lower) || lower == 0) {
    return(list(alpha = upper, band = "below"))
  }
  list(alpha = (lower + upper) / 2, band = "around", epsilon = upper - lower)
}

config_optimizer <- function(config) {
  type <- check_choice(config$optimizer_type, c("SGD", "Adam", "RMSprop"), arg = "optimizer_type")
  # Files keep blocks for the optimizers that they do not use, mostly as tlnp-lib wrote them.
  value <- function(block, key) {
    if (
      block == type ||
        !identical(config[[block]][[key]], config_keys$optimizer_config[[block]][[key]])
    ) {
      config[[block]][[key]]
    }
  }
  settings <- list(
    optimizer = tolower(type),
    learning_rate = config[[type]]$learning_rate %||% config$learning_rate,
    momentum = value("SGD", "momentum"),
    betas = value("Adam", "betas"),
    smoothing = value("RMSprop", "alpha")
  )
  Filter(Negate(is.null), settings)
}

config_schedule <- function(config) {
  types <- setdiff(names(config), "scheduler_type")
  type <- check_choice(config$scheduler_type, types, null = TRUE, arg = "scheduler_type")
  plateau <- config$ReduceLROnPlateau
  switch(
    type %||% "none",
    StepLR = schedule_step(config$StepLR$step_size, config$StepLR$gamma),
    ExponentialLR = schedule_exponential(config$ExponentialLR$gamma),
    ReduceLROnPlateau = schedule_plateau(
      plateau$factor,
      plateau$patience,
      plateau$threshold,
      check_choice(plateau$threshold_mode, c("rel", "abs"), arg = "threshold_mode") == "rel",
      plateau$cooldown,
      plateau$min_lr,
      plateau$eps
    ),
    "none"
  )
}

config_log <- function(config) {
  keys <- c(
    epochs = "print_training_progress",
    rates = "print_lr_changes",
    lambdas = "print_lambda_updates",
    selection = "print_point_selection"
  )
  list(
    log = names(keys)[vapply(keys, function(key) config_flag(config[[key]], key), NA)],
    log_every = config$print_training_epoch_frequency,
    log_file = config$log_filename
  )
}

config_counterparts <- c(
  seed = "call set.seed() before tlnp()",
  device = "use model_torch(device = )",
  model_save_path = "use saveRDS(fit, path)",
  results_save_path = "use jsonlite::write_json(tlnp_trainings(fit), path)",
  restore_model_after_completion = "not needed, as tlnp() never changes its model argument",
  show_losses_plots = "use plot(fit, type = \"loss\")",
  show_lr_changes = "plot(fit, type = \"loss\") marks them",
  log_scale = "use plot(fit, type = \"loss\", log_scale = TRUE)"
)

inform_counterparts <- function(config) {
  keys <- intersect(names(config_counterparts), c(names(config), names(config$debug_modes)))
  if (length(keys) > 0) {
    lines <- paste0("{.field ", keys, "}: ", config_counterparts[keys], ".")
    inform_tlnp(
      "config",
      "These keys are not settings of a fit here:",
      stats::setNames(lines, rep("*", length(keys)))
    )
  }
}
