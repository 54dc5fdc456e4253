#' Fit a detector of rare abnormal rows
#'
#' Learns a score from the target's normal rows, its few abnormal rows and related sources, then
#' sets a threshold on held-out normal rows so that false alarms stay at or under `alpha`.
#'
#' @section Methods:
#' * `"blend"` trains several models at several source weights, and weighs them by their error on
#'   held-out target rows.
#' * `"paper"` is the paper's algorithm: a grid over the source's weight, then a choice by training
#'   errors. `"paper_variance"` makes that choice by the estimated variance of its Appendix E.
#' * `"constrained"` solves the paper's equations (7) and (8), for one linear, quadratic or kernel
#'   model.
#' * `"target_np"`, `"source_np"` and `"pooled_np"` are Neyman-Pearson training on the target's
#'   abnormal rows, the source's, or both as one class. `"tlod"` is the better of the first two on
#'   the target's training rows.
#' * `"target_threshold"` and `"pooled_threshold"` are ordinary classification, with the threshold
#'   moved afterwards.
#'
#' Only the blend weighs each source apart and uses sources' normal rows. The others pool the
#' sources' abnormal rows. `vignette("how-it-works")` has the details.
#'
#' @section Subjects, time, groups and weights:
#' Rows of one subject, or close in time, are not independent. They form a unit, and the threshold
#' and every interval allow for that. Name the subject's column in `cluster` and the time's in
#' `time`. What is not named is looked for: in the rows' order, in each clock, and in each column
#' with many repeated values. A message says what was found. A subject's identifier is no predictor.
#' Shuffled rows with no such column show nothing, so keep it in the table.
#'
#' With `cluster` alone, the guarantee is for new clusters, and needs 15. With both, it is for later
#' rows of the same clusters if there are up to 10, and for new ones too from 20. In between, their
#' differences count in part. A source's row with a target's subject, or in a target's block of
#' time, is in that unit.
#'
#' A group of `by` needs about a hundred normal rows at the default `alpha` and `delta`. Smaller
#' groups share one threshold if together they have that many, and the guarantee is then for them
#' together. **A row of a group with no threshold, or of an unseen one, gets `NA`**, with a warning.
#' In every stated rate it counts as not flagged.
#'
#' The names of these columns may be written without quotes, but a variable of that name wins if it
#' holds names of columns or a weight for each row. Only the `by` columns stay predictors
#' under `.`, and only they are needed in new data. `vignette("how-it-works")` has the method and
#' its limits.
#'
#' @param formula A formula, such as `y ~ .`, `y ~ . - id`, `y ~ a * log(b)` or `rain > 20 ~ .`.
#'   A term may read only its own row: see [tlnp_data].
#' @param data A data frame of the target's rows, or with `domain` of all rows. [tlnp_data]
#'   says how its columns are read.
#' @param x A data frame or matrix (dense or sparse) of predictors,
#'   or an unprepared [recipes::recipe()]. The recipe
#'   is prepared on the target's training rows, without the calibration rows.
#' @param y The outcome of the rows of `x`: a logical, numeric, character or factor vector with two
#'   values.
#' @param source `NULL`, a data frame or matrix of related rows, or a named list of them. With the
#'   outcome column it may hold normal rows too. Without that column, every row is abnormal. Any of
#'   the target's own rows in it are left out, with a message, even if rounded. It may lack some
#'   columns.
#' @param source_y `NULL`, or the outcome of the rows of `source`: a vector, or a list of them.
#' @param ... Must be empty. The arguments after it must be named in full.
#' @param alpha A number between 0 and 1: the largest false-alarm (Type-I) rate.
#' @param delta A number between 0 and 1: the true false-alarm rate exceeds `alpha` with at most
#'   this probability. `NULL` holds out no rows and gives the paper's band on the training rows,
#'   which carries no guarantee.
#' @param abnormal The outcome value to detect. `NULL` takes the rarer one in the target, unless
#'   that holds over 40% of its rows.
#' @param domain `NULL`, or a string: the column that says where each row is from.
#' @param target The values of `domain` that mark the target. Each other value is a source.
#' @param cluster `NULL`, `FALSE`, or the names of columns. Rows with the same values belong
#'   together: a patient's visits, a machine's readings. `FALSE` says that rows are independent,
#'   but for a named `time`.
#' @param time `NULL`, or a string: the column with the rows' order in time, as dates, times or
#'   numbers.
#' @param by `NULL`, or the names of columns. Each of their groups gets its own threshold, and the
#'   guarantee holds in all groups at once.
#' @param weights `NULL`, the name of a column, or a number for each row: sampling or importance
#'   weights. A column of hardhat's case weights is taken without being named. Its frequency weights
#'   count identical rows. Past two million in all, they are scaled down to about that many.
#' @param method A string. See Methods.
#' @param model `NULL`, a [model][models] or a list of models. The blend's default is linear
#'   models, a small network and boosted trees, with a one-class score beside them.
#'   The default of `"constrained"` is a linear model,
#'   and of the other methods a network.
#' @param loss `NULL`, `"exponential"`, `"logistic"`, `"hinge"` or a [loss_custom()]. The default
#'   is logistic for the blend and the two threshold methods, and exponential otherwise.
#' @param control A [tlnp_control()].
#' @return A detector of class `tlnp`, for [predict()][predict.tlnp], [summary()][summary.tlnp] and
#'   [plot()][plot.tlnp]. [saveRDS()] keeps it, and [tlnp_data] says what it holds. Call
#'   [set.seed()] first for the same fit each time, on any number of threads.
#' @references Kalan, Neugut and Kpotufe (2025). Transfer Neyman-Pearson Algorithm for Outlier
#'   Detection. \doi{10.48550/arXiv.2501.01525}
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' fit <- tlnp(y ~ ., rows$target, source = rows$source)
#' fit
#' tlnp_evaluate(fit, rows$test)
#'
#' # The paper's algorithm, from a matrix
#' x <- as.matrix(rows$target[1:15])
#' tlnp(x, rows$target$y, source = as.matrix(rows$source[1:15]), method = "paper")
#' @export
tlnp <- function(x, ...) {
  if ("formula" %in% ...names()) {
    UseMethod("tlnp", ...elt(match("formula", ...names())))
  }
  UseMethod("tlnp")
}

#' @export
tlnp.default <- function(x, ...) {
  if (missing(x)) {
    abort_tlnp("argument", "Give a formula and {.arg data}, or {.arg x} and {.arg y}.")
  }
  abort_argument(x, "x", "a formula, a data frame, a matrix or a recipe")
}

#' @rdname tlnp
#' @export
tlnp.formula <- function(
  formula,
  data,
  source = NULL,
  ...,
  alpha = 0.05,
  delta = 0.05,
  abnormal = NULL,
  domain = NULL,
  target = NULL,
  cluster = NULL,
  time = NULL,
  by = NULL,
  weights = NULL,
  method = "blend",
  model = NULL,
  loss = NULL,
  control = tlnp_control()
) {
  check_no_dots(...)
  fit_called(match.call(), data, "data", function(keyed) {
    formula_design(formula, keyed$data, keyed$keys)
  })
}

#' @rdname tlnp
#' @export
tlnp.data.frame <- function(
  x,
  y,
  source = NULL,
  source_y = NULL,
  ...,
  alpha = 0.05,
  delta = 0.05,
  abnormal = NULL,
  domain = NULL,
  target = NULL,
  cluster = NULL,
  time = NULL,
  by = NULL,
  weights = NULL,
  method = "blend",
  model = NULL,
  loss = NULL,
  control = tlnp_control()
) {
  check_no_dots(...)
  y_code <- if (!missing(y)) substitute(y)
  fit_called(match.call(), x, "x", function(keyed) xy_design(keyed$data, y, y_code, keyed$keys))
}

#' @rdname tlnp
#' @export
tlnp.matrix <- tlnp.data.frame

#' @export
tlnp.Matrix <- tlnp.data.frame

#' @rdname tlnp
#' @export
tlnp.recipe <- function(
  x,
  data,
  source = NULL,
  ...,
  alpha = 0.05,
  delta = 0.05,
  abnormal = NULL,
  domain = NULL,
  target = NULL,
  cluster = NULL,
  time = NULL,
  by = NULL,
  weights = NULL,
  method = "blend",
  model = NULL,
  loss = NULL,
  control = tlnp_control()
) {
  check_no_dots(...)
  fit_called(match.call(), data, "data", function(keyed) recipe_design(x, keyed$data, keyed$keys))
}

# The fit for the calling method, whose `frame` has the arguments that all methods share.
fit_called <- function(call, data, arg, read_design, frame = parent.frame()) {
  settings <- read_settings(frame)
  design <- read_design(read_data(data, arg, key_arguments(data, frame), settings$control))
  source <- label_sources(frame$source, frame[["source_y"]], design$outcome)
  rows <- read_rows(design, source, frame$abnormal)
  fit_detector(design, rows, settings, written_call(call, frame))
}

read_settings <- function(given) {
  control <- given$control
  if (!inherits(control, "tlnp_control")) {
    abort_argument(control, "control", "the result of tlnp_control()")
  }
  list(
    alpha = check_number(given$alpha, "(0, 1)", arg = "alpha"),
    delta = check_number(given$delta, "(0, 1)", null = TRUE, arg = "delta"),
    method = check_choice(given$method, method_names(), arg = "method"),
    models = read_models(given$model),
    loss = read_loss(given$loss, find_method(given$method)$loss, control),
    control = control
  )
}
