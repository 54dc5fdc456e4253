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
    }
    row
  })
  vctrs::vec_cbind(groups$key, vctrs::vec_rbind(!!!figures))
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
    abort_tlnp("Every fit failed. See the column {.field error}.", "plot")
  }
  data$method <- in_given_order(data$method)
  data$mean <- data[[error]]
  data$margin <- ifelse(data$draws > 1, data[[paste0(error, "_sd")]] / sqrt(data$draws), 0)
  sizes <- c(n_target = "Abnormal target rows", n_source = "Abnormal source rows")
  varied <- names(sizes)[vapply(data[names(sizes)], vctrs::vec_unique_count, 0) > 1]
  along <- c(varied, "method")[1]
  plot <- ggplot2::ggplot(data, ggplot2::aes(.data[[along]], .data$mean)) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$mean - .data$margin, ymax = .data$mean + .data$margin)
    ) +
    ggplot2::geom_point(size = 2) +
    plot_style(
      x = c(sizes, method = "Method")[[along]],
      y = labels[[error]],
      colour = NULL,
      shape = NULL,
      caption = "Means over draws, with one standard error."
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
