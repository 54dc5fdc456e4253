# The program: the steps from the schema's columns to the `blend`'s score and, if there is a
# one-class score, to how `unusual` a row is. A step has an `operation`, the names of its `inputs`
# and `output`, and named `arrays`. src/core/program/operations.h lists what the core runs. A "term"
# or a "recipe" runs in R, and has a `schema` of its outputs. A "model" calls R or LibTorch.

new_step <- function(operation, inputs, output, ...) {
  list(operation = operation, inputs = inputs, output = output, arrays = list(...))
}

step_fields <- function(steps, field) {
  as.character(unlist(lapply(steps, `[[`, field), use.names = FALSE))
}

runs_in_r <- function(steps) {
  step_fields(steps, "operation") %in% c("term", "recipe")
}

find_step <- function(steps, output) {
  Find(function(step) identical(step$output, output), steps)
}

# The steps that compute `code` from values that it names, or NULL if the core cannot.
arithmetic_steps <- function(code, output = code_name(code)) {
  if (is.name(code)) {
    return(list())
  }
  if (!is.call(code)) {
    is_number <- is_bare_number(code) && length(code) == 1 && !is.array(code)
    return(if (is_number) list(new_step("constant", character(), output, value = as.double(code))))
  }
  arguments <- as.list(code)[-1]
  steps <- lapply(arguments, arithmetic_steps)
  known <- core_has_function(as.character(code[[1]])[1], length(arguments))
  if (known && is.null(names(arguments)) && !any(vapply(steps, is.null, NA))) {
    last <- new_step(as.character(code[[1]]), vapply(arguments, code_name, ""), output)
    c(do.call(c, steps), list(last))
  }
}

code_name <- function(code) {
  if (is.name(code)) as.character(code) else deparse1(code, control = "digits17")
}

# Traces values back through the steps, and keeps only what they depend on.
steps_behind <- function(steps, values) {
  steps <- steps[!duplicated(lapply(steps, `[[`, "output"))]
  outputs <- lapply(steps, `[[`, "output")
  maker <- rep(seq_along(steps), lengths(outputs))
  found <- values
  while (length(found) > 0) {
    found <- setdiff(
      step_fields(steps[unique(maker[unlist(outputs) %in% found])], "inputs"),
      values
    )
    values <- c(values, found)
  }
  lapply(steps[unique(maker[unlist(outputs) %in% values])], function(step) {
    if (!is.null(step$schema)) {
      step$schema <- slice_rows(step$schema, step$output %in% values)
      step$output <- step$schema$value
    }
    step
  })
}

# The fit with the steps that its scores need. Its schema ignores the columns that none reads.
with_program <- function(fit, schema, steps) {
  steps <- steps_behind(steps, c("blend", "unusual"))
  unread <- !schema$value %in% step_fields(steps, "inputs")
  schema$role[unread & schema$role == "predictor"] <- "ignored"
  schema$empty[unread] <- ifelse(schema$kind %in% c("time", "duration"), schema$empty, list(NULL))[
    unread
  ]
  schema$labels[unread] <- schema$rare[unread] <- list(NULL)
  replace(fit, c("schema", "program", "loaded"), list(schema, steps, new.env(parent = emptyenv())))
}

# A function of a list of values and a number of threads, which runs the steps in the core and
# returns the `outputs`. `custom` has the fit's models in R.
load_steps <- function(steps, inputs, outputs, custom = NULL) {
  steps <- lapply(steps, function(step) {
    replace(step, "model", list(if (!is.null(step$model)) live_model(step$model, custom)))
  })
  program <- with_core_errors(core_load_program(steps, inputs, outputs))
  function(values, threads) {
    rows <- length(values[[1]])
    results <- with_core_errors(
      core_run_program(program, values, rows, length(outputs), new_runtime(threads))
    )
    stats::setNames(results, outputs)
  }
}

# The `outputs` of a fit's program, and a function to `run` all of it on a frame of the user's
# columns. That also returns the labels that training lacked, as `unseen`.
load_program <- function(fit) {
  in_r <- fit$program[runs_in_r(fit$program)]
  in_core <- fit$program[!runs_in_r(fit$program)]
  read_by <- function(steps) {
    slice_rows(fit$schema, fit$schema$value %in% step_fields(steps, "inputs"))
  }
  typed <- read_by(in_r)
  # Where R is not shown a label as it is, the user should know that it was unseen.
  hidden <- typed$value[typed$name %in% step_fields(in_r, "pooled") | typed$kind == "ordered"]
  direct <- read_by(c(in_core, list(list(inputs = hidden))))
  outputs <- intersect(c("blend", "unusual"), step_fields(in_core, "output"))
  run_core <- load_steps(in_core, c(direct$value, step_fields(in_r, "output")), outputs, fit$custom)
  run <- function(frame, arg, threads) {
    read <- read_values(direct, frame, arg)
    if (length(in_r) > 0) {
      frame <- convert_columns(typed, frame, arg)
    }
    for (step in in_r) {
      read <- Map(c, read, read_values(step$schema, run_in_r(step, frame, arg), arg))
    }
    c(run_core(read$values, threads), read["unseen"])
  }
  list(outputs = outputs, run = run)
}

# A frame of vectors, from the user's columns with their training types.
run_in_r <- function(step, frame, arg) {
  made <- if (step$operation == "recipe") {
    run_recipe(step, frame, arg)
  } else {
    stats::setNames(list(evaluate_term(step$term, frame)), step$term$name)
  }
  vctrs::new_data_frame(spread_matrices(lapply(made, plain_column)), n = nrow(frame))
}
