# The plot of the blend's candidates.

plot_transfer <- function(report) {
  trainings <- report$own$trainings[setdiff(names(report$own$trainings), "curve")]
  if (anyNA(trainings$error)) {
    abort_tlnp("This plot needs a fit with at least two abnormal rows in the target.", "plot")
  }
  plot <- if (nrow(report$given) > blend_constants$most_apart) {
    plot_sources(trainings, report$given$source, report$own$source_weights)
  } else {
    plot_shares(trainings)
  }
  plot +
    ggplot2::scale_size(range = c(0.8, 6), limits = c(0, NA), labels = percent) +
    ggplot2::labs(size = "Weight in the blend", y = "Smoothed miss rate on held-out target rows") +
    ggplot2::theme(legend.box = "vertical")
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
    ggplot2::facet_wrap("panel", labeller = ggplot2::label_wrap_gen(30)) +
    plot_style(x = "The source's share of the abnormal weight", colour = NULL)
}

# A point for each source, against lines for none and for the pools. Only the models that tried each
# source count, so that all are judged alike.
plot_sources <- function(trainings, sources, weights) {
  trainings <- trainings[trainings$model %in% trainings$model[trainings$source %in% sources], ]
  trainings$source[is.na(trainings$source)] <- "(no source)"
  lowest <- tapply(trainings$error, in_given_order(trainings$source), min)
  shown <- utils::head(order(-weights), 60)
  points <- data.frame(
    source = sources[shown],
    error = lowest[match(sources[shown], names(lowest))],
    weight = weights[shown]
  )
  points <- points[order(points$error), ]
  points$source <- in_given_order(points$source)
  pools <- lowest[!names(lowest) %in% sources]
  lines <- data.frame(
    rows = in_given_order(gsub("[()]", "", names(pools))),
    error = as.vector(pools)
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$source, .data$error)) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$error, colour = .data$rows, linetype = .data$rows),
      lines
    ) +
    ggplot2::geom_point(ggplot2::aes(size = .data$weight), alpha = 0.6, na.rm = TRUE) +
    ggplot2::scale_x_discrete(labels = function(names) strtrim(names, 20)) +
    plot_style(x = "Each source alone (lower is better)", colour = NULL, linetype = NULL) +
    ggplot2::theme(
      axis.text.x = ggplot2::element_text(
        angle = 90,
        hjust = 1,
        vjust = 0.5,
        size = if (nrow(points) > 30) 7
      )
    )
}
