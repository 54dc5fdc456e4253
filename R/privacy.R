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
  tabulate(vctrs::vec_unique(vctrs::data_frame(at = positions, holder = holders))$at, count)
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

# The labels of a column that its type may not keep.
private_labels <- function(x, type) {
  labels <- if (holds_labels(x)) levels(x) %||% unique(x)
  setdiff(labels, c(type$labels, "other"))
}

# The parts of a fit from which rows may be read. Those that the user brought do so if they hold a
# table or a vector that is about as long as the `training` rows of the target.
row_keepers <- function(fit, training) {
  is_long <- function(part) {
    (is.atomic(part) || is.data.frame(part)) && NROW(part) >= max(0.5 * nrow(training), 30)
  }
  keeps <- function(x) any(vapply(object_parts(x), is_long, NA))
  by_step <- lapply(c(fit$program, list(list(term = fit$outcome$term))), function(step) {
    c(
      if (identical(step$operation, "gaussian")) "model_kernel()",
      if (keeps(step$term)) step$term$name,
      vapply(Filter(keeps, step$recipe$steps), function(step) paste0(class(step)[1], "()"), "")
    )
  })
  unique(c(unlist(by_step), if (any(vapply(fit$custom, keeps, NA))) "model_custom()"))
}

keeper_text <- function(keepers) {
  sprintf(
    "Rows may be read from this detector, through %s. Share it only as you would the rows.",
    toString(keepers)
  )[length(keepers) > 0]
}
