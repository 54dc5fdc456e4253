# The one rule for what a fit may hold: no label or value of under three units, no table, no row.
# Where a model or a step cannot do without, the fit says so.

fewest_holders <- 3

# Whose each row is: its subject's where new subjects are expected, and otherwise its unit's.
row_holders <- function(table) {
  own <- !is.na(table$subject) & table$renewal == 1
  ifelse(own, table$subject + 0.5, table$unit)
}

# How many of the rows' `holders` have each of `count` positions.
count_holders <- function(positions, count, holders) {
  if (vctrs::vec_duplicate_any(holders)) {
    positions <- vctrs::vec_unique(vctrs::data_frame(at = positions, holder = holders))$at
  }
  tabulate(positions, count)
}

# Everything inside an object, however deep, but for what belongs to a package.
object_parts <- function(x, seen = new.env()) {
  inside <- if (is.environment(x)) {
    if (!nzchar(environmentName(x)) && is.null(seen[[rlang::obj_address(x)]])) {
      assign(rlang::obj_address(x), as.list.environment(x, all.names = TRUE), seen)
    }
  } else if (rlang::is_closure(x)) {
    list(environment(x), if (!isNamespace(environment(x))) body(x))
  } else if (is.list(x) || is.call(x)) {
    as.list(unclass(x))
  }
  c(list(x), do.call(c, lapply(unname(c(inside, attributes(x))), object_parts, seen)))
}

strings_in <- function(x) {
  unlist(Filter(is.character, object_parts(x)), use.names = FALSE)
}

# The terms and recipe steps that were given a list with rare labels of the training `frame`.
label_keepers <- function(steps, schema, frame) {
  steps <- steps[runs_in_r(steps)]
  read <- slice_rows(
    schema,
    has_labels(schema$kind) & schema$value %in% step_fields(steps, "inputs")
  )
  rare <- unlist(Map(setdiff, lapply(frame[read$name], as.character), read$labels))
  keepers(steps, function(part) is.character(part) && length(part) > 1 && any(part %in% rare))
}

# The names of the terms and recipe steps that have a part of which `holds` is true.
keepers <- function(steps, holds) {
  keeps <- function(x) any(vapply(object_parts(x), holds, NA))
  unlist(lapply(steps, function(step) {
    kept <- Filter(keeps, step$recipe$steps)
    c(if (keeps(step$term)) step$term$name, vapply(kept, function(x) paste0(class(x)[1], "()"), ""))
  }))
}

# The parts of a fit from which rows may be read. Those that the user brought do so if they hold a
# table or a vector that is about as long as the `training` rows of the target.
row_keepers <- function(fit, training) {
  is_long <- function(part) {
    (is.atomic(part) || is.data.frame(part)) && NROW(part) >= max(0.5 * nrow(training), 30)
  }
  terms <- lapply(c(fit$program, fit["outcome"]), `[`, "term")
  c(
    if ("gaussian" %in% step_fields(fit$program, "operation")) "model_kernel()",
    if (any(vapply(object_parts(fit$custom), is_long, NA))) "model_custom()",
    keepers(c(fit$program, fit["outcome"]), is_long),
    keepers(terms, is.data.frame)
  )
}

keeper_text <- function(keepers) {
  sprintf(
    "Rows may be read from this detector, through %s. Share it only as you would the rows.",
    toString(keepers)
  )[length(keepers) > 0]
}
