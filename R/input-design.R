# A design says which column of `data` is the outcome and how the predictors are made: `plain`
# columns as they are, and `terms` or a `recipe` for the rest. `columns` are all that it reads, and
# `ignored` has the reason for each that it leaves out. An outcome that the formula computes has its
# `outcome_term`. `stepped` are the columns that R code reads, and `written` those that a
# formula names.

new_design <- function(data, keys, outcome, plain, columns = plain, ignored = character(), ...) {
  design <- c(mget(c("data", "keys", "outcome", "plain", "columns", "ignored")), list(...))
  if (length(columns) == 0) {
    abort_tlnp("columns", "There is no predictor.", i = "Give at least one beside the outcome.")
  }
  require_columns(data, c(outcome, columns), "data")
  read <- .subset(data, c(outcome, if (is.null(design$recipe)) plain else columns))
  for (name in names(Filter(function(x) inherits(x, "Surv"), read))) {
    abort_tlnp(
      "columns",
      "The column {.val {name}} is a survival time with its status.",
      i = "Leave it out, or make plain columns of it."
    )
  }
  design
}

xy_design <- function(x, y, y_expression, keys) {
  if (is.null(y_expression) || inherits(y, "formula")) {
    abort_tlnp("argument", "Give the outcome as {.arg y}, or call {.code tlnp(formula, data)}.")
  }
  outcome <- extracted_name(y_expression) %||% "y"
  if (is.data.frame(y) && ncol(y) == 1) {
    outcome <- names(y)
  }
  y <- check_outcome_vector(y, nrow(x), "y")
  check_not_outcome(x[setdiff(names(x), key_columns(keys))], y)
  if (outcome %in% names(x)) {
    outcome <- ".outcome"
  }
  predictors <- setdiff(names(x), key_columns(keys))
  ignored <- ignored_clocks(x, predictors, keys)
  x[[outcome]] <- y
  new_design(x, keys, outcome, setdiff(predictors, names(ignored)), ignored = ignored)
}

# The name in `d$name`, `d[["name"]]` or `d[, "name"]`.
extracted_name <- function(code) {
  last <- if (rlang::is_call(code, c("$", "[[", "["))) as.list(code)[length(code)]
  if (rlang::is_call(code, "$") || rlang::is_string(last[[1]])) as.character(last[[1]])
}

check_not_outcome <- function(x, y) {
  values <- function(column) label_values(as_labels(column))
  expected <- values(y)
  # A row of each class rules out nearly every column.
  some <- utils::head(which(!duplicated(expected)), 3)
  same <- function(column) {
    is.atomic(column) &&
      !is.array(column) &&
      identical(values(column[some]), expected[some]) &&
      identical(values(column), expected)
  }
  found <- if (length(some) > 1) names(Filter(same, as.list(x)))
  if (length(found) > 0) {
    abort_tlnp(
      "columns",
      "{.arg x} holds the outcome, as {.val {found}}. Drop {?that column/those}."
    )
  }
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
  for (i in which(!vapply(source_y, is.null, NA))) {
    sources[[i]] <- as_frame(sources[[i]], "source")
    sources[[i]][[outcome]] <- check_outcome_vector(source_y[[i]], nrow(sources[[i]]), "source_y")
  }
  sources
}

recipe_design <- function(recipe, data, keys) {
  rlang::check_installed("recipes")
  roles <- recipe$var_info
  outcome <- roles$variable[roles$role %in% "outcome"]
  if (length(outcome) != 1 || any(vapply(recipe$steps, recipes::is_trained, logical(1)))) {
    abort_tlnp(
      "recipe",
      "The recipe must have one outcome, and must not be prepared.",
      i = "{.fn tlnp} prepares it, so as to leave out the calibration rows."
    )
  }
  predictors <- roles$variable[roles$role %in% "predictor"]
  candidates <- intersect(setdiff(predictors, key_columns(keys)), names(data))
  ignored <- ignored_clocks(data, candidates, keys)
  set_aside <- c(intersect(predictors, key_columns(keys)), names(ignored))
  if (length(set_aside) > 0) {
    recipe <- recipes::update_role(recipe, !!!set_aside, new_role = "key", old_role = "predictor")
    recipe <- recipes::update_role_requirements(recipe, "key", bake = FALSE)
  }
  roles <- recipe$var_info
  optional <- names(which(!c(recipe$requirements$bake, case_weights = FALSE)))
  columns <- unique(roles$variable[!roles$role %in% c("outcome", optional)])
  # A step such as step_date() may still make predictors of one.
  stepped <- step_columns(recipe, data)
  columns <- union(columns, intersect(c(set_aside, key_columns(keys)), stepped))
  new_design(data, keys, outcome, character(), columns, ignored, recipe = recipe, stepped = stepped)
}

step_columns <- function(recipe, data) {
  read <- function(field) {
    codes <- Filter(is.language, if (is.list(field)) field)
    selected <- if (length(codes) > 0) {
      tryCatch(recipes::recipes_eval_select(field, data, recipe$var_info), error = function(error) {
        NULL
      })
    }
    c(selected, lapply(codes, all.vars))
  }
  unique(unlist(lapply(recipe$steps, lapply, read)))
}

# A label or number that only tells subjects apart is no predictor, as new subjects have others.
without_identifiers <- function(design, identifiers) {
  identifiers <- setdiff(
    intersect(identifiers, design$columns),
    c(design$written, unlist(design$terms$interactions))
  )
  if (length(identifiers) %in% c(0, length(design$columns))) {
    return(design)
  }
  if (is.null(design$recipe)) {
    design[c("plain", "columns")] <- lapply(design[c("plain", "columns")], setdiff, identifiers)
  } else {
    keys <- replace(design$keys, "cluster", list(identifiers))
    made <- c("recipe", "columns", "stepped")
    design[made] <- recipe_design(design$recipe, design$data, keys)[made]
  }
  design$ignored[identifiers] <- "it tells the subjects apart, and new subjects have other values"
  design
}

# The columns by which rows are compared: those that predictors are made of, less identifiers.
compared_columns <- function(design) {
  roles <- design$recipe$var_info
  columns <- if (is.null(roles)) {
    design$columns
  } else {
    intersect(design$columns, roles$variable[roles$role %in% "predictor"])
  }
  telling_columns(design$data, columns)
}

telling_columns <- function(data, columns) {
  tells <- function(x) {
    is.atomic(plain_column(x)) &&
      !inherits(x, "Surv") &&
      !(holds_labels(x) && is_like_identifier(x))
  }
  sort(columns[vapply(.subset(data, columns), tells, NA)], method = "radix")
}
