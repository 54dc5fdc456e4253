# A design says which column of `data` is the outcome and how the predictors are made: `plain`
# columns as they are, and `terms` or a `recipe` for the rest. `columns` are all that it reads.

new_design <- function(data, outcome, plain, columns = plain, terms = NULL, recipe = NULL) {
  if (length(columns) == 0) {
    abort_tlnp(c("There is no predictor.", i = "Give at least one beside the outcome."), "columns")
  }
  require_columns(data, c(outcome, columns), "data")
  list(
    data = data,
    outcome = outcome,
    plain = plain,
    columns = columns,
    terms = terms,
    recipe = recipe
  )
}

formula_design <- function(formula, data, domain) {
  if (length(formula) != 3 || !is.name(formula[[2]])) {
    abort_tlnp(
      c(
        "The formula's left side must be the name of the outcome column, as in {.code y ~ .}.",
        i = "Compute the outcome in {.arg data} first."
      ),
      "formula"
    )
  }
  outcome <- as.character(formula[[2]])
  terms <- formula_terms(formula[[3]], setdiff(names(data), c(outcome, domain)), data)
  is_plain <- vapply(terms, is.character, logical(1))
  plain <- as.character(terms[is_plain])
  derived <- terms[!is_plain]
  used <- unique(c(plain, intersect(unlist(lapply(derived, all.vars)), names(data))))
  reserved <- intersect(used, c(outcome, domain))
  if (length(reserved) > 0) {
    abort_tlnp(
      c(
        "{.val {reserved}} cannot be a predictor as well as the outcome or the domain.",
        i = "Remove it from the formula's right side."
      ),
      "formula"
    )
  }
  if (length(derived) == 0) {
    return(new_design(data, outcome, plain))
  }
  sum <- Reduce(function(a, b) call("+", a, b), derived)
  env <- slim_environment(sum, environment(formula), names(data))
  new_design(data, outcome, plain, used, terms = rlang::new_formula(NULL, sum, env))
}

# The right side as a list of column names and calls. stats::terms() would take quadratic time and
# memory in the number of columns.
formula_terms <- function(side, dot, data) {
  steps <- list()
  while (rlang::is_call(side, c("+", "-"), n = 2)) {
    steps[[length(steps) + 1]] <- list(adds = rlang::is_call(side, "+"), term = side[[3]])
    side <- side[[2]]
  }
  terms <- single_term(side, dot, data)
  for (step in rev(steps)) {
    more <- formula_terms(step$term, dot, data)
    # A misspelt `- leak` must not leave the column in.
    if (!step$adds) {
      require_columns(data, as.character(Filter(is.character, more)), "data")
    }
    terms <- if (step$adds) c(terms, more) else terms[!terms %in% more]
  }
  unique(terms)
}

single_term <- function(term, dot, data) {
  if (is.name(term)) {
    return(as.list(if (identical(term, quote(.))) dot else as.character(term)))
  }
  if (rlang::is_call(term, "(")) {
    return(formula_terms(term[[2]], dot, data))
  }
  if (rlang::is_call(term, c(":", "*", "^", "/", "|", "%in%", "offset"))) {
    abort_tlnp(
      c(
        "The formula term {.code {deparse1(term)}} is not supported.",
        i = "Write arithmetic inside {.fn I}. Trees and networks find interactions by themselves."
      ),
      "formula"
    )
  }
  if (is.call(term) && !rlang::is_call(term, "-")) list(term) else list()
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
