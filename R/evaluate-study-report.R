#' @rdname tlnp_study
#' @export
summary.tlnp_study <- function(object, ...) {
  check_no_dots(...)
  runs <- tibble::as_tibble(as.data.frame(object))
  groups <- vctrs::vec_split(runs, runs[c("method", "n_target", "n_source")])
  figures <- lapply(groups$val, function(runs) {
    done <- runs[is.na(runs$error), ]
    row <- tibble::tibble(draws = nrow(done), failed = nrow(runs) - nrow(done))
    for (error in c("type1", "type2", "matched_type2")) {
      row[[error]] <- nan_to_na(mean(done[[error]]))
      row[[paste0(error, "_sd")]] <- stats::sd(done[[error]])
      tested <- mean(done[[if (error == "type1") "test_normal" else "test_abnormal"]])
      row[paste0(error, c("_lower", "_upper"))] <- as.list(study_limits(done[[error]], tested))
    }
    row
  })
  vctrs::vec_cbind(groups$key, vctrs::vec_rbind(!!!figures))
}

# The binomial limits of one draw's `tested` units, widened by the mean's error over the draws.
study_limits <- function(errors, tested) {
  draws <- length(errors)
  estimate <- mean(errors)
  over_draws <- if (draws > 1) stats::qt(0.975, draws - 1)^2 * stats::var(errors) / draws else 0
  margins <- sqrt(
    (unlist(exact_limits(estimate * tested, tested, 0.025)) - estimate)^2 + over_draws
  )
  nan_to_na(pmin(pmax(estimate + c(-1, 1) * margins, 0), 1))
}

#' @rdname tlnp_study
#' @export
autoplot.tlnp_study <- function(object, ..., error = "matched_type2") {
  check_no_dots(...)
  labels <- c(
    matched_type2 = "Miss rate at the same false-alarm rate",
    type2 = "Miss rate",
    type1 = "False-alarm rate"
  )
  check_choice(error, names(labels))
  data <- summary(object)
  data <- data[data$draws > 0, ]
  if (nrow(data) == 0) {
    abort_tlnp("plot", "Every fit failed. See the column {.field error}.")
  }
  data$method <- in_given_order(data$method)
  data$mean <- data[[error]]
  data[c("lower", "upper")] <- data[paste0(error, c("_lower", "_upper"))]
  sizes <- c(n_target = "Abnormal target rows", n_source = "Abnormal source rows")
  varied <- names(sizes)[vapply(data[names(sizes)], vctrs::vec_unique_count, 0) > 1]
  along <- c(varied, "method")[1]
  plot <- ggplot2::ggplot(data, ggplot2::aes(.data[[along]], .data$mean)) +
    ggplot2::geom_linerange(ggplot2::aes(ymin = .data$lower, ymax = .data$upper), alpha = 0.5) +
    ggplot2::geom_point(size = 2) +
    plot_style(
      x = c(sizes, method = "Method")[[along]],
      y = labels[[error]],
      colour = NULL,
      shape = NULL,
      caption = "Means over draws, with 95% limits."
    )
  if (along == "method") {
    return(plot + ggplot2::coord_flip())
  }
  plot +
    ggplot2::aes(colour = .data$method, shape = .data$method) +
    ggplot2::geom_line() +
    ggplot2::scale_shape_manual(
      values = rep_len(c(16, 17, 15, 18, 1, 2, 0, 5, 4, 8), nlevels(data$method))
    ) +
    ggplot2::theme(legend.position = "right") +
    (if (length(varied) == 2) ggplot2::facet_wrap("n_source", labeller = "label_both"))
}

#' @rdname tlnp_study
#' @export
plot.tlnp_study <- function(x, ...) {
  draw_autoplot(x, ...)
}
