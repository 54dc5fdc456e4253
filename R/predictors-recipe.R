# A recipe, prepared on the training rows.

# Returns what learn_terms() does. `target` has the target's training rows as they were given.
learn_recipe <- function(design, schema, target, frame, control) {
  typed <- slice_rows(frame, seq_len(nrow(target)))
  typed[[design$outcome]] <- target[[design$outcome]]
  recipe <- prepare_recipe(design, target, typed)
  # The columns that no step reads go round the recipe, which gets gaps in their place.
  probe <- probe_rows(frame)
  baked <- suppressWarnings(recipe_predictors(recipe, probe, "data"))
  step <- list(
    operation = "recipe",
    recipe = recipe,
    unread = setdiff(design$columns, c(design$stepped, schema$name[schema$kind == "other"]))
  )
  without <- tryCatch(suppressWarnings(run_recipe(step, probe, "data")), error = function(error) {
    NULL
  })
  if (!same_values(without, baked[!names(baked) %in% step$unread])) {
    step$unread <- NULL
  }
  step$inputs <- schema_rows(schema, setdiff(design$columns, step$unread))$value
  learned <- learn_step(step, frame, control)
  own <- schema_rows(schema, intersect(names(baked), step$unread))
  predictors <- vctrs::vec_rbind(own, learned$step$schema)
  still_text <- function(x) holds_labels(x) && spells_numbers(unique(as.character(x)))
  predictors$as_given <- !predictors$name %in%
    setdiff(design$stepped, names(Filter(still_text, as.list(learned$made))))
  values <- c(read_values(own, frame, "data")$values, learned$values)
  predictors <- slice_rows(predictors, order(match(predictors$name, names(baked))))
  list(predictors = predictors, columns = values[predictors$value], steps = list(learned$step))
}

run_recipe <- function(step, frame, arg) {
  frame[step$unread] <- list(rep(NA, nrow(frame)))
  made <- recipe_predictors(step$recipe, frame, arg)
  made[!names(made) %in% step$unread]
}

# recipes::prep() wants the `training` rows as the recipe was shown them. Its steps get them
# `typed`.
prepare_recipe <- function(design, training, typed) {
  for (step in Filter(function(step) isTRUE(step$skip), design$recipe$steps)) {
    abort_step(
      step,
      "has {.code skip = TRUE}, so it would act on training rows and not on the rows to score.",
      "Remove it, or apply it to the table first. Rare classes and missing values need no step."
    )
  }
  prepared <- recipes::prep(design$recipe, training)
  check_steps(
    prepared$steps,
    probe_rows(typed[c(design$columns, design$outcome)]),
    design$outcome
  )
  prepared$retained <- FALSE
  # These hold the labels of every column, identifiers among them. With the last two, bake() would
  # also turn unseen labels into NA.
  prepared[c("template", "ptype")] <- lapply(prepared[c("template", "ptype")], function(frame) {
    if (!is.null(frame)) droplevels(vctrs::vec_ptype(frame))
  })
  prepared[c("levels", "orig_lvls", "fit_times")] <- list(NULL)
  prepared$steps <- slim_quosures(prepared$steps, prepared$term_info$variable)
  prepared
}

abort_step <- function(step, problem, remedy) {
  abort_tlnp(c(paste("The recipe's {.fn {class(step)[1]}}", problem), i = remedy), "recipe")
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
    # Steps that run the user's own code get the fuller trial.
    most <- if (inherits(step, c("step_mutate", "step_mutate_at", "step_interact"))) 200 else 4
    if (!is_row_wise(bake, frame, most)) {
      abort_step(
        step,
        "moves or drops rows, or gives one row a value that depends on the other rows.",
        "Use fixed constants or a step that learns them, or compute the column in {.arg data}
         first."
      )
    }
    without <- tryCatch(
      suppressWarnings(bake(frame[names(frame) != outcome])),
      error = function(error) NULL
    )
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

recipe_predictors <- function(recipe, frame, arg) {
  baked <- recipes::bake(recipe, frame, recipes::all_predictors())
  if (nrow(baked) != nrow(frame)) {
    abort_tlnp(
      c(
        "The recipe drops rows of {.arg {arg}}, and every row needs a score.",
        i = "Remove that step. Missing values are handled without it."
      ),
      "recipe"
    )
  }
  as.list(baked)
}
