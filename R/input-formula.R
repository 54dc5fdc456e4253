# Reads a formula into a design. stats::terms() expands only the interactions, as on the whole
# formula it would take quadratic time and memory in the number of columns.

formula_design <- function(formula, data, keys) {
  if (length(formula) != 3) {
    abort_tlnp("formula", "The formula needs the outcome on its left side, as in {.code y ~ .}.")
  }
  as_term <- function(call) new_term(call, environment(formula), names(data))
  left <- formula[[2]]
  outcome <- variable_name(left)
  outcome_term <- if (is.call(left)) read_outcome_term(as_term(left), data)
  data <- with_outcome(data, outcome, outcome_term)
  reserved <- c(outcome, outcome_term$columns, keys$domain)

  dot <- setdiff(names(data), c(reserved, key_columns(keys)))
  written <- all.vars(formula[[3]])
  clocks <- if ("." %in% written) ignored_clocks(data, dot, keys, written) else character()
  terms <- formula_terms(formula[[3]], setdiff(dot, names(clocks)), data, keys)
  variables <- unlist(unname(terms), recursive = FALSE)
  variables <- variables[!duplicated(names(variables))]
  calls <- lapply(Filter(is.call, variables), as_term)
  stepped <- intersect(unlist(lapply(calls, function(term) all.vars(term$call))), names(data))
  named <- setdiff(names(variables), names(calls))
  used <- union(named, stepped)
  if (any(used %in% reserved)) {
    abort_tlnp(
      "formula",
      "{.val {intersect(used, reserved)}} cannot be a predictor as well as the outcome or the
       domain.",
      i = "Remove it from the formula's right side."
    )
  }
  alone <- names(terms)[lengths(terms) == 1]
  plain <- setdiff(alone, names(calls))
  made <- if (length(plain) < length(terms)) {
    list(
      calls = calls,
      alone = intersect(alone, names(calls)),
      interactions = unname(lapply(terms[lengths(terms) > 1], names))
    )
  }
  ignored <- clocks[!names(clocks) %in% written]
  design <- new_design(data, keys, outcome, plain, used, ignored, terms = made, written = written)
  c(design, list(outcome_term = outcome_term, stepped = stepped))
}

variable_name <- function(variable) {
  if (is.call(variable)) deparse1(variable, backtick = TRUE) else as.character(variable)
}

# The right side as a list of terms. A term is a list of its variables, each a name or a call.
formula_terms <- function(side, dot, data, keys) {
  steps <- list()
  while (rlang::is_call(side, c("+", "-"), n = 2)) {
    steps[[length(steps) + 1]] <- list(adds = rlang::is_call(side, "+"), term = side[[3]])
    side <- side[[2]]
  }
  terms <- expand_term(side, dot, data, keys)
  for (step in rev(steps)) {
    more <- formula_terms(step$term, dot, data, keys)
    # A misspelt `- leak` must not leave the column in.
    if (!step$adds) {
      require_columns(data, as.character(Filter(is.name, unlist(more))), "data")
    }
    terms <- if (step$adds) c(terms, more) else terms[!names(terms) %in% names(more)]
  }
  terms[!duplicated(names(terms))]
}

expand_term <- function(term, dot, data, keys) {
  if (rlang::is_call(term, "(")) {
    return(formula_terms(term[[2]], dot, data, keys))
  }
  if (rlang::is_call(term, c("|", "offset"))) {
    abort_tlnp(
      "formula",
      "The formula term {.code {deparse1(term)}} is not supported.",
      i = "Write arithmetic inside {.fn I}."
    )
  }
  if (rlang::is_call(term, "cluster")) {
    abort_tlnp(
      "formula",
      "The formula term {.code {deparse1(term)}} would make a predictor of an identifier.",
      i = "Take it out, and name its column in the argument {.arg cluster}."
    )
  }
  name_terms(
    if (identical(term, quote(.))) {
      lapply(dot, function(name) list(as.name(name)))
    } else if (rlang::is_call(term, c(":", "*", "^", "/", "%in%"))) {
      expand_interactions(term, dot, data, keys)
    } else if (is.language(term) && !rlang::is_call(term, "-")) {
      list(list(term))
    }
  )
}

# Names each variable, and each term so that `a:b` and `b:a` are one.
name_terms <- function(terms) {
  terms <- lapply(terms, function(term) stats::setNames(term, vapply(term, variable_name, "")))
  key <- function(names) if (length(names) == 1) names else paste(sort(names), collapse = ":")
  stats::setNames(terms, vapply(terms, function(term) key(names(term)), ""))
}

expand_interactions <- function(term, dot, data, keys) {
  variables <- length(all.vars(term)) + ("." %in% all.vars(term)) * length(dot)
  degree <- if (rlang::is_call(term, "^") && is.numeric(term[[3]])) {
    term[[3]]
  } else {
    1 + sum(all.names(term) == "*")
  }
  # The fewest rows that train.
  rows <- min((1 - usual_calibration_share) * nrow(data), 20000)
  check_terms(choose(variables, min(degree, variables %/% 2)), rows, keys)
  expanded <- rlang::try_fetch(
    stats::terms(rlang::new_formula(NULL, term), data = data[dot]),
    error = function(error) {
      abort_tlnp("formula", "{.code {deparse1(term)}} is not a valid term.", parent = error)
    }
  )
  variables <- as.list(attr(expanded, "variables"))[-1]
  factors <- attr(expanded, "factors")
  lapply(seq_along(labels(expanded)), function(j) variables[factors[, j] > 0])
}

read_outcome_term <- function(term, data) {
  term$columns <- intersect(all.vars(term$call), names(data))
  check_term(term, data[term$columns])
  term
}

# The table with its outcome column, if that is computed from columns that it has.
with_outcome <- function(table, name, term) {
  if (is.null(term) || !all(term$columns %in% column_names(table))) {
    return(table)
  }
  frame <- as_frame(table, "data")
  frame[[name]] <- replace(evaluate_term(term, frame), blank_rows(frame), NA)
  frame
}
