# The plot of the blend's candidates.

plot_transfer <- function(fit) {
  trainings <- fit$report$own$trainings
  if (anyNA(trainings$error)) {
    abort_tlnp("plot", "This plot needs a fit with at least two abnormal rows in the target.")
  }
  together <- together_table(fit, 0.95)
  estimated <- isTRUE(is.finite(together$gain))
  plot <- if (nrow(fit$report$given) > blend_constants$most_apart) {
    plot_sources(source_table(fit, 0.95))
  } else {
    plot_shares(trainings[setdiff(names(trainings), "curve")])
  }
  plot +
    ggplot2::scale_size(range = c(0.8, 6), limits = c(0, NA), labels = percent) +
    ggplot2::labs(
      size = "Weight in the blend",
      caption = if (estimated) {
        phrase(
          "The whole blend's gain over no source: {points_text(together$gain)} points",
          "{gain_text(together)}."
        )
      }
    ) +
    ggplot2::theme(legend.position = "right")
}

plot_shares <- function(trainings) {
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
  joined <- vctrs::vec_duplicate_detect(data[c("panel", "model")])
  ggplot2::ggplot(data, ggplot2::aes(.data$share, .data$error, colour = .data$family)) +
    ggplot2::geom_line(ggplot2::aes(group = .data$model), data[joined, ]) +
    ggplot2::geom_point(ggplot2::aes(size = .data$weight), alpha = 0.7) +
    ggplot2::scale_x_continuous(limits = 0:1, breaks = c(0, 0.5, 1), labels = c("0", "0.5", "1")) +
    ggplot2::facet_wrap("panel", labeller = ggplot2::label_wrap_gen(22)) +
    plot_style(
      x = "The source's share of the abnormal weight",
      y = "Smoothed held-out miss rate",
      colour = NULL
    )
}

# Each source's gain as the summary states it, or its weight where too few rows estimate none.
plot_sources <- function(sources) {
  points <- utils::head(sources, 60)
  estimated <- !anyNA(points$gain)
  points$height <- if (estimated) points$gain else points$weight
  points <- points[order(-points$height), ]
  points$source <- in_given_order(points$source)
  ggplot2::ggplot(points, ggplot2::aes(.data$source, .data$height)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey50") +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$gain_lower, ymax = .data$gain_upper),
      points[rep(estimated, nrow(points)), ],
      colour = "grey70"
    ) +
    ggplot2::geom_point(ggplot2::aes(size = .data$weight, colour = .data$verdict), alpha = 0.8) +
    ggplot2::scale_x_discrete(labels = function(names) strtrim(names, 20)) +
    ggplot2::scale_y_continuous(labels = if (estimated) points_text else percent) +
    plot_style(
      x = "Each source alone",
      y = if (estimated) "Gain in points of cases caught" else "Weight",
      colour = NULL
    ) +
    ggplot2::theme(
      axis.text.x = ggplot2::element_text(
        angle = 90,
        hjust = 1,
        vjust = 0.5,
        size = if (nrow(points) > 30) 7
      )
    )
}
