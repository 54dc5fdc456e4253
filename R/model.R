#' Models
#'
#' Values for `model` in [tlnp()], alone or in a list. See also [model_torch()] and
#' [model_custom()].
#'
#' * `model_linear()`: `b'x + c`.
#' * `model_quadratic()`: `x'Ax + b'x + c`.
#' * `model_mlp()`: a network of ReLU units.
#' * `model_kernel()`: a Gaussian kernel machine, through Nystrom features.
#' * `model_boost()`: boosted trees on 32 bins per column. Each level of a tree makes one split in
#'   all its nodes: the best of some random ones, which overfits a few dozen rows less than the
#'   best of all. Its `NULL` settings grow with the target's abnormal rows, from 150 trees of 16
#'   splits and 512 rows at rate 0.1. Wide data gets more splits.
#'   With `splits = Inf` the search is greedy: every cut in a tree's 16 to 48 columns, and the split
#'   of the target's rows from the sources'. Such trees grow with all the abnormal rows that train,
#'   from 100 trees of 512 rows at rate 0.06. In the blend their rows all weigh the same.
#'
#' @param penalty `NULL` for the method's default, or numbers, each of which gives a candidate
#'   model. Half the penalty times the sum of the squared weights (for trees, leaves) is added to a
#'   cost whose class weights add up to 1. The blend lowers its default as abnormal rows grow more
#'   plentiful, and uses a given penalty as it is.
#' @param hidden_units Whole numbers: the width of each hidden layer.
#' @param landmarks A whole number: the training rows that the kernel is centred on.
#' @param bandwidth A number: the kernel's width, in median distances between landmarks.
#' @param sparse `TRUE` or `FALSE`: whether the penalty multiplies the sum of the weights' sizes
#'   instead (the lasso), which suits data with many useless columns.
#' @param trees `NULL`, or a whole number of trees.
#' @param depth A whole number from 1 to 6.
#' @param splits `NULL`, or a whole number: the random splits tried at each level. `Inf` is greedy.
#' @param learning_rate `NULL`, or a number that shrinks each tree.
#' @param sample_rows `NULL`, or a whole number: about how many rows each tree is grown on. Rows are
#'   drawn in proportion to their gradient.
#' @return An object of class `tlnp_model`.
#' @name models
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp(y ~ ., rows$target, rows$source, model = list(model_linear(), model_kernel()))
#' tlnp(y ~ ., rows$target, rows$source, method = "paper", model = model_mlp(c(12, 6)))
NULL

new_model <- function(family, penalty, ...) {
  check_number(penalty, "[0, 1e6]", null = TRUE, size = NA)
  structure(list(family = family, penalty = penalty, ...), class = "tlnp_model")
}

#' @rdname models
#' @export
model_linear <- function(penalty = NULL, sparse = FALSE) {
  new_model("linear", penalty, sparse = check_flag(sparse))
}

#' @rdname models
#' @export
model_quadratic <- function(penalty = NULL) {
  new_model("quadratic", penalty)
}

#' @rdname models
#' @export
model_mlp <- function(hidden_units = 16, penalty = NULL) {
  new_model("mlp", penalty, hidden_units = check_count(hidden_units, "[1, 1e5]", size = NA))
}

#' @rdname models
#' @export
model_kernel <- function(landmarks = 96, bandwidth = 1, penalty = NULL) {
  new_model(
    "kernel",
    penalty,
    landmarks = check_count(landmarks, "[2, 1000]"),
    bandwidth = check_number(bandwidth, "[0.001, 1000]")
  )
}

#' @rdname models
#' @export
model_boost <- function(
  trees = NULL,
  depth = 6,
  splits = NULL,
  learning_rate = NULL,
  sample_rows = NULL,
  penalty = NULL
) {
  new_model(
    "boost",
    penalty,
    trees = check_count(trees, "[1, 1e5]", null = TRUE),
    depth = check_count(depth, "[1, 6]"),
    splits = if (identical(splits, Inf)) splits else check_count(splits, null = TRUE),
    learning_rate = check_number(learning_rate, "(0, 1]", null = TRUE),
    sample_rows = check_count(sample_rows, "[16, 1e8]", null = TRUE)
  )
}

is_sparse <- function(model) {
  isTRUE(model$sparse)
}

# The name that a model's default settings are listed under.
model_kind <- function(model) {
  if (is_sparse(model)) {
    "sparse"
  } else if (identical(model$splits, Inf)) {
    "greedy"
  } else {
    model$family
  }
}

#' @export
print.tlnp_model <- function(x, ...) {
  cat("<tlnp model: ", model_label(x), ">\n", sep = "")
  invisible(x)
}

model_label <- function(model) {
  units <- paste(model$hidden_units, collapse = "-")
  switch(
    model_kind(model),
    sparse = "sparse linear",
    mlp = paste0("network (", units, ")"),
    torch = paste0("LibTorch network", if (nzchar(units)) paste0(" (", units, ")")),
    boost = "boosted trees",
    greedy = "greedy trees",
    custom = model$name,
    model$family
  )
}

read_models <- function(model) {
  if (is.null(model)) {
    return(NULL)
  }
  models <- if (inherits(model, "tlnp_model")) list(model) else model
  if (!is.list(models) || length(models) == 0 || !all(vapply(models, inherits, NA, "tlnp_model"))) {
    abort_argument(model, "model", "a model such as model_linear(), or a list of them")
  }
  unname(models)
}

parameter_count <- function(model, width) {
  units <- c(width, model$hidden_units, 1)
  switch(
    model$family,
    quadratic = width^2,
    kernel = width * model$landmarks,
    boost = model$trees * (2^model$depth + 2 * model$depth + 6),
    sum(units[-1] * units[-length(units)])
  )
}

# Labels that tell the variants of a model apart.
model_labels <- function(models) {
  labels <- vapply(models, model_label, "")
  for (setting in c("trees", "scaling", "penalty")) {
    values <- vapply(models, function(model) toString(model[[setting]]), "")
    varies <- labels %in% labels[values != values[match(labels, labels)]]
    labels[varies] <- paste0(labels, ", ", setting, " ", values)[varies]
  }
  make.unique(labels, " ")
}

has_family <- function(models, families) {
  any(vapply(models, `[[`, "", "family") %in% families)
}

convex_families <- c("linear", "quadratic", "kernel")

# How much more work pays off when the target has more than a few dozen abnormal rows.
effort <- function(target_rows) {
  min(max(1, sqrt(target_rows / 100)), 4)
}

# `abnormal_rows` are those of the target and the sources together.
size_trees <- function(model, target_rows, abnormal_rows, width) {
  if (model_kind(model) == "greedy") {
    more <- min(max(abnormal_rows / 500, 1), 4)
    model$trees <- model$trees %||% round(100 * sqrt(more))
    model$sample_rows <- model$sample_rows %||% round(512 * more)
    model$learning_rate <- model$learning_rate %||% 0.06
  } else if (model$family == "boost") {
    more <- effort(target_rows)
    model$trees <- model$trees %||% round(150 * more)
    model$splits <- model$splits %||% (16 * round(min(max(more, width / 40), 16)))
    model$sample_rows <- model$sample_rows %||% round(512 * sqrt(more))
    model$learning_rate <- model$learning_rate %||% (0.1 * more^0.75)
  }
  model
}
