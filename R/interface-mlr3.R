#' An mlr3 learner
#'
#' Loading tlnp adds the learner `"classif.tlnp"` to mlr3. The task's positive class is the abnormal
#' one, unless `abnormal` is set or the other class is clearly the rare one. With `domain`, a
#' resampling, or any other part of a task, is tested on the target's rows alone. Responses follow
#' the detector's threshold, not a probability of one half.
#'
#' Its parameters are [tlnp()]'s `alpha`, `delta`, `abnormal`, `source`, `domain`, `target`,
#' `cluster`, `time`, `by`, `method`, `model`, `loss` and `control`, with `threads` (1 by default,
#' as mlr3 expects), and `guarantee = FALSE` for `delta = NULL`. The task's roles `weights_learner`,
#' `group` and `order` are taken as `weights`, `cluster` and `time`.
#'
#' @return A new `mlr3::LearnerClassif`, the same as `mlr3::lrn("classif.tlnp")`.
#' @examplesIf rlang::is_installed("mlr3")
#' set.seed(1)
#' rows <- tlnp_simulate()
#' task <- mlr3::as_task_classif(rows$target, target = "y", positive = "abnormal")
#' learner <- mlr3::lrn("classif.tlnp", alpha = 0.1, source = rows$source)
#' learner$train(task)$predict_newdata(rows$test)$confusion
#' @export
tlnp_learner <- function() {
  rlang::check_installed(c("mlr3", "paradox", "R6"))
  learner_class()$new()
}

utils::globalVariables(c("self", "super", "private"))

# Built on demand, as its parent class is in a suggested package.
learner_class <- function() {
  R6::R6Class(
    "LearnerClassifTlnp",
    inherit = mlr3::LearnerClassif,
    parent_env = topenv(),
    public = list(initialize = function() {
      numbers <- c("logical", "integer", "numeric")
      super$initialize(
        id = "classif.tlnp",
        param_set = learner_parameters(),
        packages = "tlnp",
        predict_types = c("response", "prob"),
        properties = c("twoclass", "missings", "weights"),
        feature_types = c(numbers, "character", "factor", "ordered", "POSIXct", "Date"),
        label = "Transfer Neyman-Pearson Detector",
        man = "tlnp::tlnp_learner"
      )
    }),
    private = list(
      .train = function(task) {
        train_learner(task, self$param_set$get_values(tags = "train"), private$.get_weights(task))
      },
      .predict = function(task) predict_learner(self$model, task, self$predict_type)
    )
  )
}

learner_parameters <- function() {
  keys <- c("domain", "target", "cluster", "time", "by")
  names <- rlang::set_names(c("abnormal", "source", keys, "model", "loss", "control"))
  anything <- lapply(names, function(name) paradox::p_uty(tags = "train"))
  rlang::exec(
    paradox::ps,
    alpha = paradox::p_dbl(0, 1, default = 0.05, tags = "train"),
    delta = paradox::p_dbl(0, 1, default = 0.05, tags = "train"),
    guarantee = paradox::p_lgl(default = TRUE, tags = "train"),
    method = paradox::p_fct(method_names(), default = "blend", tags = "train"),
    threads = paradox::p_int(1L, init = 1L, tags = c("train", "threads")),
    !!!anything
  )
}

in_target <- function(task, keys) {
  if (!isTRUE(keys$domain %in% c(task$feature_names, task$backend$colnames))) {
    return(rep(TRUE, task$nrow))
  }
  is_target(task$data(cols = keys$domain)[[1]], keys)
}

train_learner <- function(task, values, weights) {
  # mlr3 makes the first level positive unless it is told, which for 0 and 1 is the normal one.
  truth <- task$truth()[in_target(task, values)]
  values$abnormal <- values$abnormal %||% rare_class(truth, task$class_names) %||% task$positive
  values$control <- values$control %||% tlnp_control()
  values$control$threads <- values$threads %||% 1
  if (isFALSE(values$guarantee)) {
    values["delta"] <- list(NULL)
  }
  roles <- task$col_roles
  if (is.null(values$cluster) && is.null(values$time)) {
    values$cluster <- if (length(roles$group) > 0) roles$group
    values$time <- if (length(roles$order) > 0) roles$order[1]
  }
  keys <- c(key_columns(values), values$by)
  require_columns(task$backend$head(1), keys, "task")
  # A pipeline may have made indicators of the domain.
  encoded <- if (!any(values$domain %in% task$feature_names)) {
    Filter(function(name) any(startsWith(name, sprintf("%s.", values$domain))), task$feature_names)
  }
  x <- task$data(cols = union(setdiff(task$feature_names, encoded), keys))
  values[c("guarantee", "threads")] <- NULL
  rlang::exec(tlnp, x, task$data(cols = task$target_names), weights = weights, !!!values)
}

predict_learner <- function(fit, task, type) {
  # A resampling deals the sources' rows into its test sets too. A whole table is scored whole.
  is_test_set <- isTRUE(task$nrow < task$backend$nrow)
  fit <- open_fit(fit)
  kept <- if (is_test_set) in_target(task, fit$keys) else TRUE
  scored <- score_new_data(
    fit,
    task$data(cols = union(task$feature_names, names(fit$calibration$groups)))
  )
  scored <- lapply(scored, `[`, kept)
  result <- list(response = predictions(fit, scored, "class")$.pred_class)
  if (type == "prob") {
    result$prob <- as.matrix(predictions(fit, scored, "prob"))
    colnames(result$prob) <- fit$outcome$levels
  }
  if (all(kept)) {
    return(result)
  }
  weights <- task$weights_measure
  result$weights <- weights$weight[match(task$row_ids[kept], weights$row_id)]
  rlang::exec(mlr3::PredictionClassif$new, task, task$row_ids[kept], task$truth()[kept], !!!result)
}

register_mlr3 <- function() {
  mlr3::mlr_learners$add("classif.tlnp", tlnp_learner)
}
