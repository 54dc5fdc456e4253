skip_if_not_installed("yaml")

read_lines <- function(..., ending = "\n") {
  path <- withr::local_tempfile()
  writeBin(charToRaw(paste0(c(...), ending, collapse = "")), path)
  read_tlnp_config(path)
}

test_that("every key takes effect", {
  arguments <- read_lines(
    "type1_error_upperbound: 0.06",
    "type1_error_lowerbound: 0.04",
    "lambda_source_list: [0, 0.5, 1e1]",
    "lambda_limit: 1e5",
    "max_tuning_tries: 7",
    "initial_increment_factor: 0.3",
    "selection_constant: 2.5",
    "perform_variance_method: true",
    "num_epochs: 9",
    "batch_size: 64",
    "validation_split: 0.3",
    "early_stopping_patience: 4",
    "early_stopping_min_delta: 1e-2",
    "max_grad_norm: 3",
    "data_standardization: True",
    "cols_to_standardize: [0, 2]",
    "loss_function_config: {loss_function_type: HingeLoss, normalize_losses: true, clip_value: 10}",
    "optimizer_config: {optimizer_type: RMSprop, learning_rate: 0.002, SGD: {momentum: 0.5},",
    "  Adam: {betas: [0.8, 0.9]}, RMSprop: {alpha: 0.7}}",
    "scheduler_config: {scheduler_type: ReduceLROnPlateau, ReduceLROnPlateau: {factor: 0.2,",
    "  patience: 3, threshold: 0.01, threshold_mode: abs, cooldown: 2, min_lr: 1e-5, eps: 1e-9}}",
    "debug_modes: {log_filename: run.log, print_training_progress: true, print_lr_changes: true,",
    "  print_training_epoch_frequency: 5, print_lambda_updates: true, print_point_selection: true}"
  )
  expect_equal(
    arguments,
    list(
      alpha = 0.05,
      delta = NULL,
      method = "paper_variance",
      loss = "hinge",
      control = tlnp_control(
        epsilon = 0.02,
        lambda_source = c(0, 0.5, 10),
        lambda_limit = 1e5,
        max_tries = 7,
        search = "increment",
        increment = 0.3,
        selection_constant = 2.5,
        epochs = 9,
        batch_size = 64,
        validation = 0.3,
        patience = 4,
        min_improvement = 0.01,
        max_grad_norm = 3,
        solver = "gradient",
        scaling = "standard",
        scale_columns = c(1, 3),
        clip = 10,
        optimizer = "rmsprop",
        learning_rate = 0.002,
        momentum = 0.5,
        betas = c(0.8, 0.9),
        smoothing = 0.7,
        schedule = schedule_plateau(0.2, 3, 0.01, FALSE, 2, 1e-5, 1e-9),
        log_file = "run.log",
        log = c("epochs", "rates", "lambdas", "selection"),
        log_every = 5
      )
    )
  )
  schedule <- function(line) read_lines(paste("scheduler_config:", line))$control$schedule
  expect_equal(
    schedule("{scheduler_type: StepLR, StepLR: {step_size: 4, gamma: 0.5}}"),
    schedule_step(4, 0.5)
  )
  expect_equal(schedule("{scheduler_type: ExponentialLR}"), schedule_exponential(0.9))
  expect_equal(
    read_lines("optimizer_config: {optimizer_type: SGD, SGD: {momentum: 0.5}}")$control$momentum,
    0.5
  )
  expect_equal(
    read_lines("optimizer_config: {Adam: {betas: [0.8, 0.9]}}")$control$betas,
    c(0.8, 0.9)
  )
  expect_equal(
    read_lines("optimizer_config: {Adam: {learning_rate: 0.5}}")$control$learning_rate,
    0.5
  )
})

test_that("absent keys get tlnp-lib's defaults, and the arguments fit", {
  arguments <- read_lines("num_epochs: 3")
  expect_equal(
    arguments$control[c("batch_size", "class_loss", "scaling", "learning_rate", "patience")],
    list(
      batch_size = 16,
      class_loss = "mean",
      scaling = "none",
      learning_rate = 0.001,
      patience = 30
    )
  )
  rows <- few_rows()
  fit <- do.call(fit_rows, c(list(rows), arguments))
  expect_equal(open_fit(fit)$report$own$band, c(0.2 - 1 / sqrt(400), 0.2))
  expect_lte(training_errors(fit, rows$target)$type1, 0.2)
})

test_that("keys that are no settings name their counterpart", {
  for (key in names(config_counterparts)) {
    line <- if (key %in% names(config_keys)) {
      paste0(key, ": 1")
    } else {
      paste0("debug_modes: {", key, ": true}")
    }
    expect_message(read_lines(line), key, class = "tlnp_message_config")
  }
  expect_message(read_lines("seed: 42"), "set.seed")
})

test_that("numbers, None, line ends and a byte-order mark read correctly", {
  lines <- c(
    "lambda_limit: 1e6",
    "max_grad_norm: None",
    "cols_to_standardize: None",
    "debug_modes: None"
  )
  expected <- read_lines("lambda_limit: 1000000")
  expect_equal(read_lines(lines), expected)
  expect_equal(read_lines("lambda_limit: 1.0e+6"), expected)
  expect_equal(read_lines(paste0("\ufeff", lines[1]), lines[-1], ending = "\r\n"), expected)
})

test_that("values are read as tlnp-lib reads them", {
  control <- function(...) read_lines(...)$control
  for (value in c("true", "false", "0")) {
    expect_equal(
      control(sprintf("loss_function_config: {normalize_losses: %s}", value))$class_loss,
      "mean"
    )
  }
  expect_equal(
    read_lines("type1_error_upperbound: 0.1", "type1_error_lowerbound: 0"),
    read_lines("type1_error_upperbound: 0.1")
  )
  expect_equal(
    control("<<: {num_epochs: 5, batch_size: 32}", "num_epochs: 7")[c("epochs", "batch_size")],
    list(epochs = 7, batch_size = 32)
  )
  limits <- c(
    "10000000000" = 1e10,
    "1_000_000" = 1e6,
    "0.001" = 1e3,
    "1_000.5" = 1000.5,
    ".inf" = 1e12
  )
  for (text in names(limits)) {
    expect_equal(control(paste("lambda_limit:", text))$lambda_limit, limits[[text]])
  }
  expect_equal(control("max_grad_norm: 0")$max_grad_norm, Inf)
  expect_equal(control("data_standardization: true", "cols_to_standardize: []")$scaling, "none")
  arguments <- read_lines(
    "num_epochs: 2",
    "loss_function_config: {clip_value: 80}",
    "optimizer_config: {SGD: {momentum: 0}}"
  )
  expect_equal(arguments$control$clip, 80)
  expect_silent(do.call(fit_rows, c(list(few_rows()), arguments)))
})

test_that("mistakes are errors that help, and nothing is evaluated", {
  expect_error(read_lines("num_epoch: 3"), 'Did you mean "num_epochs"')
  expect_error(read_lines("learning_rate: 3"), "optimizer_config: learning_rate")
  expect_error(read_lines("debug_modes: {log_scal: true}"), '"log_scale"')
  expect_error(read_lines("num_epochs: many"), "num_epochs")
  expect_error(read_lines("loss_function_config: {loss_function_type: Exp}"), "ExponentialLoss")
  expect_error(read_lines("a: [1"), "not a YAML file")
  expect_error(read_lines(""), "sets nothing")
  expect_error(read_lines("- 1"), "key: value")
  expect_error(read_tlnp_config("absent.yaml"), "no file")
  withr::local_options(yaml.eval.expr = TRUE)
  expect_error(read_lines("num_epochs: !expr 1 + 1"), class = "tlnp_error")
})
