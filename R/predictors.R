# From the user's columns to features. Columns get their training types, and then formula terms or a
# recipe see them, in the user's order. All is learned on training rows alone.

# Returns the `schema`, and what learn_features() does, for the training rows in the core's order.
learn_predictors <- function(design, rows, settings, runtime) {
  table <- rows$table
  trains <- which(table$role == "training")
  by_domain <- unname(split(trains, table$domain[trains]))
  frames <- lapply(by_domain, user_rows, rows = rows)
  args <- rows$args[table$frame[vapply(by_domain, `[`, 0L, 1)]]
  is_normal <- !table$abnormal[by_domain[[1]]]
  frames[-1] <- lapply(frames[-1], fill_absent, frames[[1]], is_normal, design$columns)
  training <- slice_rows(table, unlist(by_domain))
  schema <- design_schema(design, frames[[1]])
  read <- schema$role == "predictor"
  frame <- vctrs::vec_rbind(!!!Map(convert_columns, list(schema[read, ]), frames, args))
  written <- strings_in(lapply(design$terms$calls, `[[`, "call"))
  schema <- learn_labels(schema, frame, training$holder, written)
  frame <- retype_labels(schema, frame)
  made <- if (is.null(design$recipe)) {
    learn_terms(design, schema, frame, training, settings$control)
  } else {
    learn_recipe(design, schema, frames[[1]], frame, training)
  }
  if (anyDuplicated(made$predictors$name)) {
    abort_tlnp("columns", "The predictors must have distinct names. Rename or drop some.")
  }
  check_text_columns(design, made$predictors)
  inform_labels_apart(made$predictors, made$columns, training$domain, rows$sources)
  columns <- lapply(made$columns, `[`, order(training$place))
  learned <- learn_features(made$predictors, columns, training_rows(table), settings, runtime)
  learned$steps <- c(made$steps, learned$steps)
  c(learned, list(schema = schema, keepers = label_keepers(made$steps, schema, frame)))
}

design_schema <- function(design, training) {
  columns <- as.list(training)
  # recipes::prep() does so too, and recipes::bake() does not.
  if (!is.null(design$recipe) && !isFALSE(design$recipe$strings_as_factors)) {
    roles <- design$recipe$var_info
    text <- vapply(columns, is.character, NA) &
      names(columns) %in% intersect(design$stepped, roles$variable[roles$role %in% "predictor"])
    columns[text] <- lapply(columns[text], factor)
  }
  role <- rep("other", length(columns))
  role[names(columns) %in% names(design$ignored)] <- "ignored"
  role[names(columns) %in% design$columns] <- "predictor"
  columns[role != "predictor"] <- lapply(columns[role != "predictor"], slice_rows, integer())
  new_schema(columns, "column:", c(design$stepped, design$keys$by), role)
}

# A step in R, with the `rows` of a schema for what it has `made` of the training rows, and their
# `values`.
learn_step <- function(step, frame, training) {
  made <- run_in_r(step, frame, "data")
  Map(single_column, made, names(made), "data")
  rows <- learn_labels(new_schema(made, paste0(step$operation, ":")), made, training$holder)
  step[c("output", "schema")] <- list(rows$value, rows)
  values <- read_values(rows, made, "data")$values
  list(steps = list(step), rows = rows, values = values, made = made)
}

inform_labels_apart <- function(predictors, columns, domain, sources) {
  for (j in which(predictors$kind == "category")) {
    count <- length(predictors$labels[[j]]) - 1
    in_target <- c(tabulate(columns[[j]][domain == 0], count) > 0, FALSE, FALSE)
    has <- function(rows) tabulate(domain[rows], length(sources)) > 0
    apart <- sources[has(columns[[j]] <= count) & !has(in_target[columns[[j]]])]
    if (length(apart) > 0) {
      inform_tlnp(
        "labels",
        "In {.val {predictors$name[j]}}, the target and {.val {apart}} have no label in common."
      )
    }
  }
}

# A column that a source did not record must not mark its rows, or a gap would be learned as
# abnormal. They get the values of random normal target rows, which say nothing. So a column that
# the target did not record becomes empty in the source too.
fill_absent <- function(source, target, is_normal, columns) {
  absent <- union(empty_columns(source, columns), empty_columns(target, columns))
  if (length(absent) > 0) {
    source[absent] <- slice_rows(
      target[absent],
      which(is_normal)[sample.int(sum(is_normal), nrow(source), TRUE)]
    )
  }
  source
}
