#' The NP-ROC curve with its confidence band
#'
#' The miss rate at each true false-alarm rate, from labelled test rows. The limits come from exact
#' beta quantiles of both classes' order statistics, so they hold for any score and any sample size.
#' They are pointwise and cautious. Rows in units or with weights count as their effective number.
#'
#' @inheritParams tlnp_evaluate
#' @param alpha Numbers between 0 and 1: the false-alarm rates. `NULL` is 0.001 to 0.99, or from a
#'   tenth of the detector's `alpha` if that is lower.
#' @param object,x A result of `tlnp_roc()`.
#' @param ... Must be empty.
#' @return A tibble of class `tlnp_roc`, with `alpha`, `type2`, `type2_lower` and `type2_upper`. Its
#'   plot shows the detection rate, `1 - type2`, and marks the detector's own threshold. The rates
#'   are on a logarithmic axis if the detector's `alpha` is under 0.05.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' roc <- tlnp_roc(tlnp(y ~ ., rows$target, rows$source), rows$test)
#' roc[roc$alpha %in% c(0.01, 0.05, 0.1), ]
#' plot(roc)
#' @export
tlnp_roc <- function(
  fit,
  new_data,
  truth = NULL,
  level = 0.95,
  alpha = NULL,
  cluster = NULL,
  time = NULL,
  weights = NULL
) {
  fit <- open_fit(fit)
  check_number(level, "(0, 1)")
  own <- fit$calibration$alpha
  alpha <- check_number(alpha, "(0, 1)", null = TRUE, size = NA) %||% usual_rates(own)
  rows <- read_test_rows(fit, new_data, truth, key_arguments(new_data, environment()))
  scores <- by_class(score_test_rows(fit, new_data, rows))
  tibble::new_tibble(
    roc_band(scores$normal, scores$abnormal, alpha, level),
    level = level,
    log_scale = own < 0.05,
    class = "tlnp_roc",
    threshold = c(
      alpha = 1 - share_under(scores$normal, 0),
      type2 = share_under(scores$abnormal, 0)
    )
  )
}

usual_rates <- function(alpha) {
  decades <- 10^seq(3, max(3, ceiling(-log10(alpha / 10) - 1e-9)))
  c(outer(1:9, rev(decades), `/`), 1:99 / 100)
}

roc_band <- function(normal, abnormal, alpha, level) {
  # Each side can fail through either class.
  tail <- (1 - level) / 4
  # The true cut lies between these two, whose false-alarm rates are beta distributed.
  cuts <- function(sample, rates) {
    sample <- sample_of(sample, order(sample$score))
    vapply(rates, function(rate) guaranteed_cut(sample, rate, tail)$score, 0)
  }
  limit <- function(missed, side) {
    size <- vapply(pmin(pmax(1 - missed, 0.02), 0.98), size_at, 0, sample = abnormal, tail = tail)
    exact_limits(missed * size, size, tail)[[side]]
  }
  least <- share_under(abnormal, -cuts(negated(normal), 1 - alpha), strictly = TRUE)
  list(
    alpha = alpha,
    type2 = matched_miss(normal, abnormal, alpha),
    type2_lower = limit(least, "lower"),
    type2_upper = limit(share_under(abnormal, cuts(normal, alpha)), "upper")
  )
}

#' @rdname tlnp_roc
#' @export
autoplot.tlnp_roc <- function(object, ...) {
  check_no_dots(...)
  threshold <- attr(object, "threshold")
  colour <- plot_colours(1)
  log_scale <- isTRUE(attr(object, "log_scale"))
  if (log_scale && threshold[[1]] == 0) {
    threshold[[1]] <- min(object$alpha)
  }
  ggplot2::ggplot(object, ggplot2::aes(.data$alpha, 1 - .data$type2)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = 1 - .data$type2_upper, ymax = 1 - .data$type2_lower),
      fill = colour,
      alpha = 0.25
    ) +
    ggplot2::geom_line(colour = colour) +
    ggplot2::annotate("point", x = threshold[[1]], y = 1 - threshold[[2]], size = 2.5) +
    (if (log_scale) ggplot2::scale_x_log10(labels = function(x) formatC(x, format = "fg"))) +
    ggplot2::coord_cartesian(ylim = 0:1) +
    plot_style(
      x = "False-alarm rate",
      y = "Detection rate",
      caption = phrase("Pointwise {percent(attr(object, 'level'))} band. The dot is the threshold.")
    )
}

#' @rdname tlnp_roc
#' @export
plot.tlnp_roc <- function(x, ...) {
  draw_autoplot(x, ...)
}
