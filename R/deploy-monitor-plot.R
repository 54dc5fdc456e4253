#' @rdname tlnp_monitor
#' @export
autoplot.tlnp_monitor <- function(object, ...) {
  check_no_dots(...)
  if (nrow(object) == 0) {
    abort_tlnp("plot", "There is no period to plot. Give the whole result.")
  }
  turns <- seq_len(nrow(object))
  panels <- in_given_order(c("Flagged share", "Alarms"))
  shares <- data.frame(
    turn = turns,
    object[c("flagged", "flagged_lower", "flagged_upper")],
    panel = panels[1]
  )
  outside <- object$flagged < object$flagged_lower | object$flagged > object$flagged_upper
  shares$state <- factor(outside %in% TRUE, c(FALSE, TRUE), c("Within the band", "Beyond it"))
  changes <- change_marks(object)
  changes$panel <- rep(panels[2], nrow(changes))
  # Both panels share one numeric axis, on which the names of the changes lie below 0.
  changes$height <- -as.integer(changes$name)
  ticks <- turns[turns %% ceiling(length(turns) / 12) == 0]
  ggplot2::ggplot(shares, ggplot2::aes(.data$turn, .data$flagged)) +
    ggplot2::geom_tile(
      ggplot2::aes(
        y = (.data$flagged_lower + .data$flagged_upper) / 2,
        height = .data$flagged_upper - .data$flagged_lower
      ),
      shares[!is.na(shares$flagged_lower), ],
      width = 1,
      fill = "grey50",
      alpha = 0.2
    ) +
    (if (nrow(shares) > 1) ggplot2::geom_line(colour = "grey50")) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$state, shape = .data$state),
      size = 2,
      show.legend = TRUE
    ) +
    ggplot2::geom_tile(
      ggplot2::aes(y = .data$height),
      changes,
      width = 0.9,
      height = 0.8,
      fill = plot_colours(2)[2]
    ) +
    ggplot2::scale_x_continuous(
      breaks = ticks,
      labels = format(object[[1]][ticks]),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_continuous(
      breaks = function(limits) {
        if (limits[2] < 0) -seq_len(nlevels(changes$name)) else setdiff(pmax(pretty(limits), 0), NA)
      },
      labels = function(y) ifelse(y < 0, levels(changes$name)[pmax(-y, 1)], percent(y))
    ) +
    ggplot2::facet_grid(panel ~ ., scales = "free_y") +
    plot_style(
      x = names(object)[1],
      y = NULL,
      colour = NULL,
      shape = NULL,
      caption = if (!anyNA(shares$flagged_lower)) {
        "Grey: the shares that one period may flag. Alarms also weigh other periods and columns."
      }
    )
}

# The `turn` and `name` of each alarm's changes, for the 12 that change most often.
change_marks <- function(monitor) {
  flags <- ifelse(grepl("flagged share (fell|rose)", monitor$reason), "(flagged share)", NA)
  scores <- ifelse(endsWith(monitor$reason, "scores changed"), "(scores)", NA)
  names <- lapply(Map(c, monitor$columns, flags, scores), setdiff, NA)
  marks <- vctrs::data_frame(
    turn = rep(seq_along(names), lengths(names)),
    name = as.character(unlist(names))
  )
  counts <- vctrs::vec_count(marks$name, "location")
  marks$name <- factor(marks$name, utils::head(counts$key[order(-counts$count)], 12))
  slice_rows(marks, !is.na(marks$name))
}

#' @rdname tlnp_monitor
#' @export
plot.tlnp_monitor <- function(x, ...) {
  draw_autoplot(x, ...)
}
