# A design says which column of `data` is the outcome and how the predictors are made: `plain`
# columns as they are, and `terms` or a `recipe` for the rest. `columns` are all that it reads. An
# outcome that the formula computes has its `outcome_term`.

new_design <- function(
  data,
  outcome,
  plain,
  columns = plain,
  terms = NULL,
  recipe = NULL,
  outcome_term = NULL
) {
  if (length(columns) == 0) {
    abort_tlnp(c("There is no predictor.", i = "Give at least one beside the outcome."), "columns")
  }
  require_columns(data, c(outcome, columns), "data")
  mget(names(formals()))
}

xy_design <- function(x, y, y_expression, domain) {
  if (missing(y) || inherits(y, "formula")) {
    abort_tlnp("Give the outcome as {.arg y}, or call {.code tlnp(formula, data)}.", "argument")
  }
  outcome <- if (rlang::is_call(y_expression, "$")) as.character(y_expression[[3]]) else "y"
  if (is.data.frame(y) && ncol(y) == 1) {
    outcome <- names(y)
  }
  y <- check_outcome_vector(y, nrow(x), "y")
  if (outcome %in% names(x)) {
    if (identical(outcome_labels(x[[outcome]]), outcome_labels(y))) {
      abort_tlnp("{.arg x} holds the outcome, as {.val {outcome}}. Drop that column.", "columns")
    }
    outcome <- ".outcome"
  }
  predictors <- setdiff(names(x), domain)
  x[[outcome]] <- y
  new_design(x, outcome, predictors)
}

check_outcome_vector <- function(y, rows, arg) {
  if (is.data.frame(y) && ncol(y) == 1) {
    y <- y[[1]]
  }
  if (!is.atomic(y) || length(y) != rows) {
    abort_argument(y, arg, paste("a vector with one value for each of the", rows, "rows"))
  }
  if (is.matrix(y)) drop(y) else y
}

label_sources <- function(source, source_y, outcome) {
  if (is.null(source_y)) {
    return(source)
  }
  sources <- as_source_list(source)
  if (!rlang::is_bare_list(source_y)) {
    source_y <- list(source_y)
  }
  if (rlang::is_named(source_y) && setequal(names(source_y), names(sources))) {
    source_y <- source_y[names(sources)]
  } else if (rlang::is_named(source_y) || length(source_y) != length(sources)) {
    abort_argument(source_y, "source_y", "one outcome for each source, under the same names")
  }
  Map(
    function(rows, y) {
      if (is.null(y)) {
        return(rows)
      }
      rows <- as_frame(rows, "source")
      rows[[outcome]] <- check_outcome_vector(y, nrow(rows), "source_y")
      rows
    },
    sources,
    source_y
  )
}

recipe_design <- function(recipe, data, domain) {
  rlang::check_installed("recipes")
  roles <- recipe$var_info
  outcome <- roles$variable[roles$role %in% "outcome"]
  if (length(outcome) != 1 || any(vapply(recipe$steps, recipes::is_trained, logical(1)))) {
    abort_tlnp(
      c(
        "The recipe must have one outcome, and must not be prepared.",
        i = "{.fn tlnp} prepares it, so as to leave out the calibration rows."
      ),
      "recipe"
    )
  }
  if (any(roles$variable %in% domain)) {
    recipe <- recipes::update_role(recipe, !!domain, new_role = "domain")
    recipe <- recipes::update_role_requirements(recipe, "domain", bake = FALSE)
  }
  optional <- names(which(!c(recipe$requirements$bake, case_weights = FALSE)))
  columns <- unique(roles$variable[!roles$role %in% c("outcome", optional)])
  new_design(data, outcome, character(), setdiff(columns, domain), recipe = recipe)
}
