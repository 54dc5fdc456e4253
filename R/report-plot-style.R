# What all plots share.

# Okabe and Ito's palette, which colour-blind readers can tell apart, with viridis past its end.
plot_colours <- function(n) {
  safe <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
  if (n <= length(safe)) safe[seq_len(n)] else grDevices::hcl.colors(n + 1, "viridis")[seq_len(n)]
}

plot_style <- function(...) {
  scales <- lapply(c("colour", "fill"), function(aesthetic) {
    ggplot2::discrete_scale(aesthetic, palette = plot_colours)
  })
  list(
    scales,
    ggplot2::labs(...),
    ggplot2::theme_bw(),
    ggplot2::theme(legend.position = "bottom", panel.grid.minor = ggplot2::element_blank())
  )
}

in_given_order <- function(x) {
  factor(x, unique(x))
}

# Each plot() method draws what autoplot() returns.
draw_autoplot <- function(x, ...) {
  plot <- autoplot(x, ...)
  print(plot)
  invisible(plot)
}

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
