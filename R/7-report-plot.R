#' Plot a detector
#'
#' @param object,x A detector from [tlnp()].
#' @param type A string.
#'   * `"scores"`: the scores of each group of rows, with the threshold. Abnormal rows are training
#'     rows, so they look better than new ones will.
#'   * `"transfer"` or `"lambda"`: the candidates. For a blend, the held-out target error against
#'     the source's share, by source and family. For the other methods, the training errors over the
#'     grid of source weights, with the selection's cut and its choice.
#'   * `"loss"`: the loss curves of the chosen training, or of the heaviest candidate in each family
#'     of a blend. Dotted lines mark cuts in the learning rate.
#' @param log_scale `TRUE` or `FALSE`: whether the loss axis is logarithmic.
#' @param ... For `plot()`, the arguments of `autoplot()`. Otherwise empty.
#' @return A ggplot. `plot()` also draws it.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' plot(fit)
#' plot(fit, type = "transfer")
#' @export
plot.tlnp <- function(x, ...) {
  draw_autoplot(x, ...)
}

#' @rdname plot.tlnp
#' @export
autoplot.tlnp <- function(object, type = "scores", ..., log_scale = FALSE) {
  check_no_dots(...)
  check_fit(object)
  check_flag(log_scale)
  switch(
    check_choice(type, c("scores", "transfer", "lambda", "loss")),
    scores = plot_scores(object),
    loss = plot_loss(tlnp_trainings(object), log_scale),
    if (object$report$method == "blend") {
      plot_transfer(object$report)
    } else {
      plot_lambda(object$report)
    }
  )
}

plot_scores <- function(fit) {
  detector <- fit$detector
  scores <- list(
    thin(detector$normal_scores, 2000),
    fit$report$target_scores,
    fit$report$source_scores
  )
  groups <- c(
    if (is.null(detector$delta)) "Normal (training)" else "Normal (calibration)",
    "Target abnormal (training)",
    "Source abnormal (training)"
  )
  data <- data.frame(
    score = unlist(scores) - detector$threshold,
    group = in_given_order(rep(groups, lengths(scores)))
  )
  ggplot2::ggplot(data, ggplot2::aes(.data$score, fill = .data$group)) +
    ggplot2::geom_histogram(
      ggplot2::aes(y = ggplot2::after_stat(.data$density * .data$width)),
      bins = 50,
      boundary = 0,
      show.legend = FALSE
    ) +
    ggplot2::geom_vline(xintercept = 0, linetype = "dashed") +
    ggplot2::facet_wrap("group", ncol = 1, scales = "free_y") +
    plot_style(x = "Score (rows right of the dashed threshold are flagged)", y = "Share of rows")
}

plot_transfer <- function(report) {
  trainings <- report$trainings[setdiff(names(report$trainings), "curve")]
  if (anyNA(trainings$error)) {
    abort_tlnp("This plot needs a fit with at least two abnormal rows in the target.", "plot")
  }
  # Every line starts from its model's candidate with no source.
  alone <- trainings[is.na(trainings$source), ]
  lines <- vctrs::vec_unique(trainings[!is.na(trainings$source), c("source", "source_normals")])
  if (nrow(lines) == 0) {
    lines <- tibble::tibble(source = "No source", source_normals = FALSE)
  }
  starts <- vctrs::vec_rep(alone, nrow(lines))
  starts[names(lines)] <- vctrs::vec_rep_each(lines, nrow(alone))
  data <- vctrs::vec_rbind(starts, trainings[!is.na(trainings$source), ])
  data$panel <- in_given_order(
    paste0(data$source, ifelse(data$source_normals, ", with its normal rows", ""))
  )
  ggplot2::ggplot(data, ggplot2::aes(.data$share, .data$error, colour = .data$family)) +
    (if (ncol(report$counts) > 1) ggplot2::geom_line(ggplot2::aes(group = .data$model))) +
    ggplot2::geom_point(ggplot2::aes(size = .data$weight), alpha = 0.7) +
    ggplot2::scale_size(range = c(0.8, 6), limits = c(0, NA)) +
    ggplot2::scale_x_continuous(limits = 0:1, breaks = c(0, 0.5, 1), labels = c("0", "0.5", "1")) +
    ggplot2::facet_wrap("panel", labeller = ggplot2::label_wrap_gen(30)) +
    plot_style(
      x = "The source's share of the abnormal weight",
      colour = NULL,
      size = "Weight in the blend",
      y = "Smoothed miss rate on held-out target rows"
    ) +
    ggplot2::theme(legend.box = "vertical")
}

plot_lambda <- function(report) {
  trials <- report$trainings[report$trainings$admissible, ]
  lambda <- trials$lambda_source / trials$lambda_target
  errors <- c(type2_target = "Target miss rate", type2_source = "Source miss rate")
  data <- data.frame(
    lambda = factor(signif(lambda, 2)),
    model = trials$model,
    chosen = trials$chosen,
    error = unlist(trials[names(errors)]),
    panel = in_given_order(rep(errors, each = nrow(trials)))
  )
  bound <- report$target_bound
  data$kept <- ifelse(is.nan(bound) | trials$type2_target <= bound, "Kept", "Cut by step 2")
  data <- data[!is.na(data$error), ]
  cut <- data.frame(bound = bound, panel = data$panel[1])[!is.nan(bound), ]
  ggplot2::ggplot(data, ggplot2::aes(.data$lambda, .data$error)) +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$bound), cut, linetype = "dashed") +
    ggplot2::geom_point(ggplot2::aes(colour = .data$model, shape = .data$kept), size = 2.5) +
    ggplot2::geom_point(data = data[data$chosen, ], shape = 1, size = 7) +
    ggplot2::scale_shape_manual(values = c(Kept = 16, "Cut by step 2" = 4)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(0.12)) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    plot_style(
      x = "The source's weight, relative to the target's",
      y = "Share of training rows missed",
      colour = NULL,
      shape = NULL,
      caption = paste0(
        "The circle marks the choice.",
        if (nrow(cut) > 0) " The dashed line is step 2's cut."
      )
    )
}

plot_loss <- function(trainings, log_scale) {
  weight <- trainings[["weight"]] %||% trainings$chosen
  trainings <- trainings[order(-weight), ][seq_len(sum(weight > 0)), ]
  trainings <- trainings[!duplicated(trainings[["family"]] %||% trainings$model), ]
  panels <- training_labels(trainings)
  curves <- stats::setNames(trainings$curve, panels)
  epochs <- vctrs::vec_rbind(!!!curves, .names_to = "panel")
  if (nrow(epochs) == 0) {
    abort_tlnp("A custom model keeps no loss curve.", "plot")
  }
  data <- data.frame(
    epochs[c("panel", "epoch")],
    loss = c(epochs$training_loss, epochs$validation_loss),
    rows = rep(c("Training", "Validation"), each = nrow(epochs))
  )
  # A rate that changes in most epochs has no cuts to mark.
  cuts <- vctrs::vec_rbind(
    !!!lapply(curves, function(curve) {
      changes <- rate_changes(curve)
      curve[if (length(changes) <= nrow(curve) / 2) changes else 0, ]
    }),
    .names_to = "panel"
  )
  ggplot2::ggplot(data[!is.na(data$loss), ], ggplot2::aes(.data$epoch, .data$loss)) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$epoch), cuts, linetype = "dotted") +
    ggplot2::geom_line(ggplot2::aes(colour = .data$rows)) +
    (if (log_scale) ggplot2::scale_y_log10()) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free") +
    plot_style(
      x = "Epoch (or Newton step, or tree)",
      y = "Loss",
      colour = NULL,
      caption = if (nrow(cuts) > 0) "Dotted lines mark cuts in the learning rate."
    )
}
