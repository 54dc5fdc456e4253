# tlnp-lib's YAML file: its keys with their defaults, and how it is read.

config_keys <- list(
  type1_error_upperbound = 0.2,
  type1_error_lowerbound = NULL,
  lambda_source_list = NULL,
  lambda_limit = 1e6,
  max_tuning_tries = 30,
  initial_increment_factor = NULL,
  selection_constant = 0.5,
  perform_variance_method = FALSE,
  num_epochs = 100,
  batch_size = 16,
  validation_split = 0.2,
  early_stopping_patience = 30,
  early_stopping_min_delta = 0.001,
  max_grad_norm = Inf,
  data_standardization = FALSE,
  cols_to_standardize = NULL,
  seed = NULL,
  device = NULL,
  model_save_path = NULL,
  results_save_path = NULL,
  restore_model_after_completion = NULL,
  loss_function_config = list(
    loss_function_type = "ExponentialLoss",
    normalize_losses = FALSE,
    clip_value = 20
  ),
  optimizer_config = list(
    optimizer_type = "Adam",
    learning_rate = 0.001,
    SGD = list(momentum = 0, learning_rate = NULL),
    Adam = list(betas = c(0.9, 0.999), learning_rate = NULL),
    RMSprop = list(alpha = 0.99, learning_rate = NULL)
  ),
  scheduler_config = list(
    scheduler_type = NULL,
    StepLR = list(step_size = 30, gamma = 0.1),
    ExponentialLR = list(gamma = 0.9),
    ReduceLROnPlateau = list(
      factor = 0.1,
      patience = 10,
      threshold = 1e-4,
      threshold_mode = "rel",
      cooldown = 0,
      min_lr = 0,
      eps = 1e-8
    )
  ),
  debug_modes = list(
    log_filename = NULL,
    print_training_progress = FALSE,
    print_training_epoch_frequency = 25,
    print_lr_changes = FALSE,
    print_lambda_updates = FALSE,
    print_point_selection = FALSE,
    show_losses_plots = NULL,
    show_lr_changes = NULL,
    log_scale = NULL
  )
)

read_yaml_file <- function(path) {
  rlang::check_installed("yaml")
  if (!utils::file_test("-f", path)) {
    abort_tlnp("config", "There is no file {.file {path}}.")
  }
  unreadable <- function(condition) {
    abort_tlnp(
      "config",
      "{.file {path}} is not a YAML file in UTF-8. Correct it, or save it as UTF-8.",
      x = "{conditionMessage(condition)}"
    )
  }
  tryCatch(
    yaml::yaml.load(
      rawToChar(readBin(path, "raw", file.size(path))),
      eval.expr = FALSE,
      merge.precedence = "override",
      handlers = list(int = as.numeric)
    ),
    error = unreadable,
    warning = unreadable
  )
}

# Returns the block with its values as R would write them, and without those that are None.
check_keys <- function(block, known, where = "the file") {
  if (length(block) == 0 || identical(block, "None")) {
    return(list())
  }
  if (!is.list(block) || !rlang::is_named(block)) {
    abort_tlnp("config", "Expected lines of {.code key: value} in {where}.")
  }
  for (key in setdiff(names(block), names(known))) {
    abort_tlnp(
      "config",
      "There is no key {.val {key}} in {where}.",
      i = "Did you mean {.val {nearest_key(key, known)}}?"
    )
  }
  values <- Map(
    function(value, key) {
      if (is.list(known[[key]])) check_keys(value, known[[key]], key) else config_value(value, key)
    },
    block,
    names(block)
  )
  Filter(Negate(is.null), values)
}

# A key that is spelt right may be in the wrong block.
nearest_key <- function(key, known) {
  paths <- function(block) {
    unlist(
      Map(
        function(value, name) {
          if (is.list(value)) paste0(name, ": ", paths(value)) else name
        },
        block,
        names(block)
      ),
      use.names = FALSE
    )
  }
  homes <- paths(config_keys)
  c(homes[sub(".*: ", "", homes) == key], nearest(key, names(known)))[1]
}

# YAML 1.1 takes Python's None, and numbers such as 1e6, for text. R's reader does so with 1_000.
config_value <- function(value, key) {
  if (is.null(value) || identical(value, "None")) {
    return(NULL)
  }
  values <- lapply(value, function(x) {
    number <- if (is.character(x) && key != "log_filename") {
      suppressWarnings(as.numeric(gsub("_", "", x)))
    } else {
      NA
    }
    if (anyNA(number)) x else number
  })
  unlist(values, use.names = FALSE) %||% numeric()
}

fill_defaults <- function(block, defaults) {
  Map(
    function(default, key) {
      if (is.list(default)) fill_defaults(block[[key]], default) else block[[key]] %||% default
    },
    defaults,
    names(defaults)
  )
}
