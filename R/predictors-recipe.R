# A recipe, prepared on the training rows.

# Returns what learn_terms() does. `target` has the target's training rows as they were given.
learn_recipe <- function(design, schema, target, frame, training) {
  typed <- cbind(slice_rows(frame, seq_len(nrow(target))), target[design$outcome])
  repeat {
    recipe <- prepare_recipe(design, target, typed)
    pooled <- pool_recipe(design$recipe, recipe, typed, training$holder[seq_len(nrow(target))])
    if (is.null(pooled)) {
      break
    }
    design$recipe <- pooled
  }
  step <- list(operation = "recipe", recipe = recipe, pooled = recipe$pooled)
  probe <- probe_rows(typed)
  check_steps(step$recipe$steps, probe, design$outcome)
  # The columns that no step reads go round the recipe, which gets gaps in their place.
  baked <- suppressWarnings(run_recipe(step, probe[names(frame)], "data"))
  step$unread <- setdiff(design$columns, c(design$stepped, schema$name[schema$kind == "other"]))
  without <- quietly(run_recipe(step, probe[names(frame)], "data"))
  if (!same_values(without, baked[!names(baked) %in% step$unread])) {
    step$unread <- NULL
  }
  step$inputs <- schema_rows(schema, setdiff(design$columns, step$unread))$value
  learned <- learn_step(step, frame, training)
  own <- schema_rows(schema, intersect(names(baked), step$unread))
  predictors <- vctrs::vec_rbind(own, learned$rows)
  still_text <- function(x) holds_labels(x) && spells_numbers(unique(as.character(x)))
  predictors$as_given <- !predictors$name %in%
    setdiff(design$stepped, names(Filter(still_text, as.list(learned$made))))
  values <- c(read_values(own, frame, "data")$values, learned$values)
  predictors <- slice_rows(predictors, order(match(predictors$name, names(baked))))
  columns <- values[predictors$value]
  list(predictors = predictors, columns = columns, steps = learned$steps)
}

run_recipe <- function(step, frame, arg) {
  frame[step$unread] <- list(rep(NA, nrow(frame)))
  baked <- recipes::bake(step$recipe, frame, recipes::all_predictors())
  if (nrow(baked) != nrow(frame)) {
    abort_tlnp(
      "recipe",
      "The recipe drops rows of {.arg {arg}}, and every row needs a score.",
      i = "Remove that step. Missing values are handled without it."
    )
  }
  as.list(baked)[!names(baked) %in% step$unread]
}

# recipes::prep() wants the `target`'s rows with the classes that it was shown,
# so it is only told of the labels in the typed `frame`.
prepare_recipe <- function(design, target, frame) {
  for (step in Filter(function(step) isTRUE(step$skip), design$recipe$steps)) {
    abort_step(
      step,
      "has {.code skip = TRUE}, so it would act on training rows and not on the rows to score.",
      "Remove it, or apply it to the table first. Rare classes and missing values need no step."
    )
  }
  for (name in intersect(design$stepped, names(Filter(holds_labels, frame)))) {
    target[[name]] <- frame[[name]]
    design$recipe$ptype[[name]] <- if (!is.null(design$recipe$ptype)) frame[[name]][0]
  }
  prepared <- recipes::prep(design$recipe, target)
  prepared$retained <- FALSE
  # These hold the labels of every column, identifiers among them. With the last two, bake() would
  # also turn unseen labels into NA.
  prepared[c("template", "ptype")] <- lapply(prepared[c("template", "ptype")], function(frame) {
    if (!is.null(frame)) droplevels(vctrs::vec_ptype(frame))
  })
  prepared[c("levels", "orig_lvls", "fit_times")] <- list(NULL)
  prepared$steps <- slim_quosures(
    prepared$steps,
    c(names(target), prepared$last_term_info$variable)
  )
  prepared
}

abort_step <- function(step, problem, remedy) {
  abort_tlnp("recipe", paste("The recipe's {.fn {class(step)[1]}}", problem), i = remedy)
}

check_steps <- function(steps, frame, outcome) {
  for (step in steps) {
    bake <- function(frame) recipes::bake(step, tibble::new_tibble(frame))
    baked <- suppressMessages(suppressWarnings(bake(frame)))
    if (nrow(baked) != nrow(frame)) {
      abort_step(
        step,
        "drops rows, and every row needs a score.",
        "Remove it, or apply it to the table first."
      )
    }
    # The user's own code gets the fuller trial.
    most <- if (runs_own_code(step) && step$id != "pooling") 200 else 4
    if (!is_row_wise(bake, frame, most)) {
      abort_step(
        step,
        "moves or drops rows, or gives one row a value that depends on the other rows.",
        "Use fixed constants or a step that learns them, or compute the column in {.arg data}
         first."
      )
    }
    without <- quietly(bake(frame[names(frame) != outcome]))
    if (
      !identical(baked[[outcome]], frame[[outcome]]) ||
        !same_values(without, baked[names(baked) != outcome])
    ) {
      abort_step(
        step,
        "reads or changes the outcome, which new rows do not have.",
        "Select predictors only, and recode the outcome in {.arg data} first."
      )
    }
    frame <- baked
  }
}
