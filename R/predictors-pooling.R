# Terms and recipe steps get a column's labels as they are. Just before one that would keep rare
# labels, or that reads a factor's codes, the rare and unseen labels are pooled.

# The code that leaves a factor these `labels` and one more. A level of an ordered one keeps its
# place.
pooling_code <- function(name, x, labels) {
  column <- as.name(name)
  if (is.ordered(x)) {
    shown <- ifelse(levels(x) %in% labels, levels(x), sprintf("(level %d)", seq_len(nlevels(x))))
    return(call("levels<-", column, shown))
  }
  # Steps refuse a factor of one level.
  levels <- union(labels, c("rare", if (length(labels) == 0) "none"))
  bquote(factor(
    ifelse(.(column) %in% .(c(labels, NA)), as.character(.(column)), "rare"),
    .(levels)
  ))
}

# The factors among `names` whose codes `make` reads. Those of other labels would vary by batch.
coded_columns <- function(names, make, frame) {
  names <- Filter(function(name) is.factor(frame[[name]]) && !is.ordered(frame[[name]]), names)
  made <- lapply(if (length(names) > 0) list(1:2, 2:1), function(order) {
    probe <- slice_rows(frame, 1:2)
    others <- c("(first)", "(second)")
    probe[names] <- lapply(probe[names], function(x) factor(others, c(levels(x), others[order])))
    lapply(quietly(make(probe)), identity)
  })
  if (length(names) == 0 || same_values(made[[1]], made[[2]])) {
    return(NULL)
  }
  if (length(names) == 1) names else unlist(lapply(names, coded_columns, make, frame))
}

pool_term <- function(term, schema, frame) {
  make <- function(frame) list(evaluate_term(term, frame))
  term$pooled <- coded_columns(intersect(all.vars(term$call), names(frame)), make, frame)
  codes <- lapply(rlang::set_names(as.character(term$pooled)), function(name) {
    pooling_code(name, frame[[name]], levels(schema_rows(schema, name)$empty[[1]]))
  })
  term$call <- do.call(substitute, list(term$call, codes))
  term
}

# The recipe with a step before the first one that needs some labels pooled, or NULL. It was
# `prepared` on the `frame`, whose rows have these `holders`. Its `pooled` columns are done.
pool_recipe <- function(recipe, prepared, frame, holders) {
  for (i in seq_along(prepared$steps)) {
    labelled <- Filter(holds_labels, frame[setdiff(names(frame), recipe$pooled)])
    shared <- lapply(labelled, shared_labels, holders)
    step <- prepared$steps[[i]]
    learned <- setdiff(strings_in(step), strings_in(slim_quosures(recipe$steps[[i]], names(frame))))
    keeps <- function(x, labels) any(setdiff(levels(x) %||% x, c(labels, NA)) %in% learned)
    make <- function(frame) recipes::bake(step, tibble::new_tibble(frame))
    coded <- if (runs_own_code(step)) coded_columns(names(labelled), make, frame)
    names <- union(names(labelled)[as.logical(Map(keeps, labelled, shared))], coded)
    if (length(names) > 0) {
      codes <- Map(pooling_code, names, labelled[names], shared[names])
      codes <- lapply(codes, rlang::new_quosure, baseenv())
      pooling <- utils::tail(recipes::step_mutate(recipe, !!!codes, id = "pooling")$steps, 1)
      return(replace(
        recipe,
        c("steps", "pooled"),
        list(append(recipe$steps, pooling, i - 1), c(recipe$pooled, names))
      ))
    }
    if (i < length(prepared$steps)) {
      frame <- quietly(make(frame))
    }
    # check_steps() refuses a step that fails or drops rows.
    if (NROW(frame) != length(holders)) {
      break
    }
  }
}

shared_labels <- function(x, holders) {
  labels <- setdiff(levels(x) %||% sort(unique(x), method = "radix"), NA)
  labels[count_holders(match(x, labels), length(labels), holders) >= fewest_holders]
}

runs_own_code <- function(step) {
  inherits(step, c("step_mutate", "step_mutate_at", "step_interact"))
}
