#' Settings of a fit
#'
#' The defaults suit most data. `NULL` leaves a setting to the method. A fit warns of any changed
#' setting that it does not read.
#'
#' @section Who reads what:
#' * **Every fit:** `threads`, `calibration`, `calibration_rows`, `scaling`, `scale_columns`,
#'   `min_level_count`, `max_levels`, `folds`, `memory_limit`, `progress` and the log's three.
#' * **The blend, `"paper"` and `"paper_variance"`:** `lambda_source`.
#' * **The blend with its default models:** `one_class`.
#' * **Every method but the blend:** `band` and `epsilon`.
#' * **`"paper"`, `"paper_variance"`, `"tlod"` and the three `"_np"` methods:** `search`,
#'   `class_loss`, and the limits `lambda_limit` and `max_tries`. The paper's search reads
#'   `increment`.
#' * **`"paper"`:** `selection_constant`.
#' * **`"constrained"`:** `target_slack` and `lambda_limit`.
#' * **The exponential loss:** `clip`.
#' * **Linear, quadratic and kernel models:** `solver`.
#' * **Gradient descent**, for networks and `solver = "gradient"`: `optimizer`, `learning_rate`,
#'   `schedule`, `epochs`, `batch_size`, `validation` and `max_grad_norm`. Adam reads `betas`, SGD
#'   `momentum` and RMSprop `smoothing`. With `validation` above 0, early stopping reads `patience`
#'   and `min_improvement`.
#'
#' @param ... Must be empty. Name each setting in full.
#' @param threads A whole number of threads. The fit is the same on any number.
#' @param calibration `NULL`, or the share of the target's normal rows to hold out for the
#'   threshold. The default is about 60%, and more where `alpha` needs it or where training already
#'   has 20,000 rows (or 200 / `alpha`, if that is more). With units, the blend by default holds
#'   out each fold in turn instead.
#' @param calibration_rows `NULL`, or the rows of `data` to hold out, as numbers or a logical
#'   vector: the latest period, say. Their units are held out whole, and so is a period's every
#'   abnormal row. Otherwise the abnormal rows among them train. If most subjects go on through
#'   the period, the guarantee is for their later rows.
#' @param scaling `NULL`, `"robust"`, `"rank"`, `"standard"` or `"none"`. The default is robust,
#'   and the blend tries ranks too. Columns are scaled in double precision and stored in single, and
#'   an infinite value is a very large one.
#'   * `"robust"`: the distance from the median, in standard deviations, or in three times the
#'     median distance if that is less. Past 3 it grows logarithmically.
#'   * `"rank"`: normal scores, interpolated between 25 quantiles.
#'   * `"standard"`: z-scores over all training rows.
#'   * `"none"`: the values, cut at 1e15.
#' @param scale_columns `NULL` for all, or the names or positions of the predictors to scale.
#' @param min_level_count,max_levels Whole numbers. A label with fewer training rows, or under three
#'   units, is pooled. At most `max_levels` get an indicator: first those of the target's abnormal
#'   rows, then the target's others. The default blend gives indicators to the most common, and
#'   tells the rest apart by rates.
#' @param lambda_source `NULL`, or numbers: the source's weights, where the target's is 1. The
#'   paper's are 0, 0.05, 0.1, 0.5, 1, 5, 10, 20, 40, 60, 80 and 100. The blend always adds 0, and
#'   takes `Inf` for the source alone.
#' @param folds A whole number of folds for cross-fitting.
#' @param one_class `TRUE` or `FALSE`: whether the default blend also flags rows that are far from
#'   the normal ones, whatever the labels say.
#' @param band `"around"` or `"below"`: where the band for the training Type-I error lies, relative
#'   to `alpha`.
#' @param epsilon `NULL`, or the band's width. Around `alpha` the default is 0.01 or `alpha / 5`,
#'   whichever is less, but at least one normal row's share. Below it, the default is `1 / sqrt(n)`
#'   for `n` normal rows.
#' @param search `NULL`, or how the weight of the normal rows is tuned into the band. `"shift"`
#'   trains once and moves the intercept, which is exact for the exponential loss without a penalty,
#'   and the default for that loss. `"bisection"` is the default otherwise. `"increment"` is the
#'   paper's rule.
#' @param increment A number: the first relative step of `"increment"`.
#' @param lambda_limit,max_tries Numbers. A search ends when the weight leaves the range from
#'   `1 / lambda_limit` to `lambda_limit`, or after `max_tries` trainings.
#' @param selection_constant A number `c`. `"paper"` keeps candidates whose target error is within
#'   `c / sqrt(n)` of the best, for `n` abnormal target rows.
#' @param target_slack A number: the same for the surrogate error in `"constrained"`.
#' @param class_loss `"mean"` or `"sum"`: how the paper's algorithm and its Neyman-Pearson baselines
#'   total the losses of a class.
#' @param clip A number: the margin past which the exponential loss continues as a straight line.
#'   Past 60 it does so anyway, to fit single precision. The other losses cannot overflow.
#' @param solver `"newton"` or `"gradient"`, for linear, quadratic and kernel models.
#' @param optimizer `"adam"`, `"sgd"` or `"rmsprop"`.
#' @param learning_rate `NULL`, or a positive number.
#' @param momentum,betas,smoothing Numbers: SGD's momentum, Adam's two decay rates, and RMSprop's
#'   decay rate.
#' @param schedule `NULL`, `"none"`, `"cosine"`, `"step"`, `"exponential"`, `"plateau"`, a
#'   [schedule][schedules], or a function from the epoch (1, 2, ...) to a multiplier of the rate.
#' @param epochs `NULL`, or the most epochs. An epoch is one pass over the rows. It is a fixed
#'   number of steps in the blend, and past 20,000 rows if this and `batch_size` are `NULL`.
#' @param batch_size `NULL`, or the rows in a batch. It is rounded up to a multiple of 16, with at
#'   least 16 from each class and source. In the blend, the sources count as one.
#' @param validation `NULL`, or the share of each class that is set aside once for early stopping,
#'   which restores the best epoch. 0 turns that off, as in the blend.
#' @param patience,min_improvement Numbers. Training stops after `patience` epochs in which the
#'   validation loss has not fallen by `min_improvement`.
#' @param max_grad_norm A number: longer gradients are shortened to it before the step.
#' @param memory_limit A number: the gigabytes that training may need.
#' @param progress `TRUE` or `FALSE`: whether a long fit shows a progress bar.
#' @param log A character vector of what to report after training: any of `"selection"`,
#'   `"lambdas"`, `"rates"` and `"epochs"`.
#' @param log_every A whole number: the epochs between lines of the `"epochs"` log.
#' @param log_file `NULL` for messages, or the path of a file that the log is added to.
#' @return A list of class `tlnp_control`.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' control <- tlnp_control(lambda_source = c(0, 1, 10), epochs = 20, log = "selection")
#' fit <- tlnp(y ~ ., rows$target, rows$source, method = "paper", control = control)
#' @export
tlnp_control <- function(
  ...,
  threads = getOption("tlnp.threads", 2),
  calibration = NULL,
  calibration_rows = NULL,
  scaling = NULL,
  scale_columns = NULL,
  min_level_count = 3,
  max_levels = 500,
  lambda_source = NULL,
  folds = 5,
  one_class = TRUE,
  band = "around",
  epsilon = NULL,
  search = NULL,
  increment = 0.5,
  lambda_limit = 1e6,
  max_tries = 30,
  selection_constant = 0.5,
  target_slack = 0.5,
  class_loss = "mean",
  clip = 20,
  solver = "newton",
  optimizer = "adam",
  learning_rate = NULL,
  momentum = 0.9,
  betas = c(0.9, 0.999),
  smoothing = 0.99,
  schedule = NULL,
  epochs = NULL,
  batch_size = NULL,
  validation = NULL,
  patience = 15,
  min_improvement = 0.001,
  max_grad_norm = Inf,
  memory_limit = 8,
  progress = interactive(),
  log = character(),
  log_every = 25,
  log_file = NULL
) {
  check_no_dots(...)
  check_count(threads, "[1, 1024]")
  check_number(calibration, "(0, 1)", null = TRUE)
  if (!is.logical(calibration_rows)) {
    check_count(calibration_rows, "[1, Inf)", null = TRUE, size = NA)
  }
  if (!is.null(calibration) && !is.null(calibration_rows)) {
    abort_tlnp("argument", "Give {.arg calibration} or {.arg calibration_rows}, not both.")
  }
  check_choice(scaling, c("robust", "rank", "standard", "none"), null = TRUE)
  if (!is.character(scale_columns)) {
    check_count(scale_columns, null = TRUE, size = NA)
  }
  check_count(min_level_count)
  check_count(max_levels)
  check_number(lambda_source, "[0, Inf]", null = TRUE, size = NA)
  check_count(folds, "[2, 20]")
  check_flag(one_class)
  check_choice(band, c("around", "below"))
  check_number(epsilon, "[0, 1]", null = TRUE)
  check_choice(search, c("shift", "bisection", "increment"), null = TRUE)
  check_number(increment, "(0, 1)")
  check_number(lambda_limit, "(1, 1e12]")
  check_count(max_tries)
  check_number(selection_constant, "[0, Inf)")
  check_number(target_slack, "[0, Inf)")
  check_choice(class_loss, c("mean", "sum"))
  check_number(clip, "(0, Inf]")
  check_choice(solver, c("newton", "gradient"))
  check_choice(optimizer, c("adam", "sgd", "rmsprop"))
  check_number(learning_rate, "(0, Inf)", null = TRUE)
  check_number(momentum, "[0, 1)")
  check_number(betas, "[0, 0.9999999]", size = 2)
  check_number(smoothing, "[0, 1)")
  schedule <- read_schedule(schedule)
  check_count(epochs, null = TRUE)
  check_count(batch_size, "[1, 1e8]", null = TRUE)
  check_number(validation, "[0, 1)", null = TRUE)
  check_count(patience, "[0, 1e6]")
  check_number(min_improvement, "[0, Inf)")
  check_number(max_grad_norm, "(0, Inf]")
  check_number(memory_limit, "(0, Inf]")
  check_flag(progress)
  for (level in log) {
    check_choice(level, names(log_writers), arg = "log")
  }
  check_count(log_every)
  check_string(log_file, null = TRUE)
  structure(mget(setdiff(names(formals()), "...")), class = "tlnp_control")
}
