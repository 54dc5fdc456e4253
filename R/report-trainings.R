#' The record of all trainings
#'
#' @param fit A detector from [tlnp()].
#' @return A tibble with one row per candidate of a blend, or per training of another method.
#'   `jsonlite::write_json()` writes it as it is.
#'
#'   A blend has `family` and `model`; the `source` (or all of them pooled), its `share`
#'   of the abnormal weight, and whether
#'   `source_normals` were used; the held-out `error`, a smoothed miss rate; and the `weight`.
#'
#'   The other methods have `model`; the weights `lambda_target`, `lambda_source` and
#'   `lambda_normal`; the training errors `type1`, `type2_target` and `type2_source`; whether the
#'   Type-I error is under the band's upper end (`admissible`) and inside the band (`converged`);
#'   and which one was `chosen`.
#'
#'   `curve` holds a data frame of `epoch`, `training_loss`, `validation_loss` and `learning_rate`.
#'   For a convex model an epoch is a Newton step, and for boosting a tree. A blend keeps the curve
#'   of each candidate's first fold.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp_trainings(tlnp(y ~ ., rows$target, rows$source, method = "paper"))
#' @export
tlnp_trainings <- function(fit) {
  trainings <- open_fit(fit)$report$own$trainings
  trainings$curve <- lapply(trainings$curve, curve_frame)
  trainings
}

curve_frame <- function(curve) {
  curve <- nan_to_na(curve)
  vctrs::data_frame(
    epoch = seq_len(nrow(curve)),
    training_loss = curve[, 1],
    validation_loss = curve[, 2],
    learning_rate = curve[, 3]
  )
}

# Lines of text about the epochs that `pick` takes from each training's curve.
epoch_lines <- function(trainings, pick, describe) {
  lines <- function(curve, label) sprintf("%s: epoch %d, %s", label, curve$epoch, describe(curve))
  unlist(Map(lines, lapply(trainings$curve, function(curve) curve[pick(curve), ]), trainings$label))
}

rate_changes <- function(curve) {
  which(diff(curve$learning_rate) != 0) + 1
}

log_writers <- list(
  epochs = function(trainings, control) {
    text <- "training loss %.4g, validation loss %.4g"
    losses <- function(curve) sprintf(text, curve$training_loss, curve$validation_loss)
    epoch_lines(trainings, function(curve) (curve$epoch - 1) %% control$log_every == 0, losses)
  },
  rates = function(trainings, control) {
    epoch_lines(trainings, rate_changes, function(curve) sprintf("rate %.3g", curve$learning_rate))
  },
  lambdas = function(trainings, control) {
    paste0(trainings$label, ": ", trainings$errors)
  },
  selection = function(trainings, control) {
    sprintf("Kept with weight %.3g: %s", trainings$weight, trainings$label)[trainings$weight > 0]
  }
)

# The log is written after training, so that threads cannot change its order.
write_log <- function(fit, control) {
  if (length(control$log) == 0) {
    return(invisible())
  }
  trainings <- describe_trainings(fit$report)
  trainings$curve <- lapply(fit$report$own$trainings$curve, curve_frame)
  writers <- log_writers[names(log_writers) %in% control$log]
  lines <- unlist(lapply(writers, function(write) write(trainings, control)), use.names = FALSE)
  if (is.null(control$log_file)) {
    message(paste(lines, collapse = "\n"))
  } else {
    write(lines, control$log_file, append = TRUE)
  }
}
