#' Plot a detector
#'
#' @param object,x A detector from [tlnp()].
#' @param type A string.
#'   * `"scores"`: the scores of each group of rows, with the threshold. The target's are held out,
#'     as in [tlnp_rows()]. The sources' rows trained, so they look better than new ones would.
#'   * `"transfer"` or `"lambda"`: the candidates. For a blend, the held-out target error against
#'     the source's share, by source and family; or with more than three sources, the gain that
#'     [summary()][summary.tlnp] states for each of the 60 heaviest. For the other methods, the
#'     training errors over the grid of source weights, with the selection's cut and its choice.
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
  fit <- open_fit(object)
  check_flag(log_scale)
  switch(
    check_choice(type, c("scores", "transfer", "lambda", "loss")),
    scores = plot_scores(fit),
    loss = plot_loss(fit, log_scale),
    find_method(fit$report$method)$plot(fit)
  )
}

plot_scores <- function(fit) {
  scores <- list(
    thin(fit$calibration$normal$score, 2000, fit$calibration$normal$weight),
    fit$rows$abnormal_scores,
    fit$report$source_scores
  )
  groups <- c(
    if (!has_guarantee(fit$calibration)) "Normal (training)" else "Normal (calibration)",
    if (is.null(fit$rows$row)) "Target abnormal (training)" else "Target abnormal (held out)",
    "Source abnormal (training)"
  )
  thresholds <- fit$calibration$threshold[is.finite(fit$calibration$threshold)]
  data <- data.frame(
    score = unlist(scores) - min(thresholds),
    group = in_given_order(rep(groups, lengths(scores)))
  )
  # A few far rows would squeeze the rest into one bar, so they go in the outer bars.
  reach <- 8 * score_spread(scores[[1]])
  far <- abs(data$score) > reach
  data$score[far] <- reach * sign(data$score[far])
  ggplot2::ggplot(data, ggplot2::aes(.data$score, fill = .data$group)) +
    ggplot2::geom_histogram(
      ggplot2::aes(y = ggplot2::after_stat(.data$density * .data$width)),
      bins = 50,
      boundary = 0,
      show.legend = FALSE
    ) +
    ggplot2::geom_vline(xintercept = thresholds - min(thresholds), linetype = "dashed") +
    ggplot2::facet_wrap("group", ncol = 1, scales = "free_y") +
    plot_style(
      x = sprintf(
        "Score (rows right of %s dashed threshold are flagged)",
        if (length(thresholds) > 1) "their group's" else "the"
      ),
      y = "Share of rows",
      caption = if (any(far)) "The outer bars include all rows beyond them."
    )
}

plot_loss <- function(fit, log_scale) {
  described <- describe_trainings(fit$report)
  shown <- order(-described$weight)[seq_len(sum(described$weight > 0))]
  shown <- shown[!duplicated(described$family[shown])]
  curves <- stats::setNames(
    lapply(fit$report$own$trainings$curve[shown], curve_frame),
    described$label[shown]
  )
  epochs <- vctrs::vec_rbind(!!!curves, .names_to = "panel")
  if (nrow(epochs) == 0) {
    abort_tlnp("plot", "A custom model keeps no loss curve.")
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
    (if (log_scale) ggplot2::scale_y_log10 else ggplot2::scale_y_continuous)(
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::facet_wrap(
      "panel",
      ncol = min(length(curves), 2),
      scales = "free",
      labeller = ggplot2::label_wrap_gen(if (length(curves) > 1) 45 else 90)
    ) +
    plot_style(
      x = "Epoch (or Newton step, or tree)",
      y = "Loss",
      colour = NULL,
      caption = if (nrow(cuts) > 0) "Dotted lines mark cuts in the learning rate."
    )
}
