# A recipe, prepared on the training rows.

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
