#' Which columns matter
#'
#' Without `rows`: permutation importance. Each column that the detector reads is shuffled among the
#' test rows, and the rise in the miss rate is measured at a false-alarm rate of exactly `alpha`.
#'
#' With `rows`: why those rows score as they do. Each column in turn is given its typical normal
#' values, and the mean fall in the score is that column's contribution. Those values are six
#' quantiles (down to two past 50 columns), or the eight most common labels, which the fit keeps:
#' one row is enough. For a matrix column, and in a detector saved by tlnp 0.1.0, they come from the
#' normal rows of `new_data` (the unflagged ones, if it has no outcome), and with none the
#' contribution is `NA`.
#'
#' A row that owes its score to the one-class score is explained by the fall in that score, before
#' it is held near the threshold.
#'
#' Columns that carry the same information share the credit. Neither measure says what causes a row
#' to be abnormal. For Shapley values and other explanations, see `vignette("deployment")`.
#'
#' @inheritParams tlnp_evaluate
#' @param rows `NULL`, or the numbers of the rows of `new_data` to explain, or a logical vector.
#' @param repeats A whole number of shuffles, which draw random numbers. Not read with `rows`.
#' @param object,x A result of `tlnp_importance()`.
#' @param top A whole number: the most columns that a panel shows.
#' @param ... For `plot()`, the arguments of `autoplot()`. Otherwise empty.
#' @return A tibble of class `tlnp_importance`, largest first. It has `column`, `importance` and its
#'   `sd` over the shuffles; or with `rows`, `row`, `column`, `value`, `contribution` and the
#'   `basis` of the row's score: `"labels"` or `"one-class score"`.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 4, target_mean = c(2, 1, 0, 0))
#' fit <- tlnp(y ~ ., rows$target, rows$source)
#' tlnp_importance(fit, rows$test)
#' plot(tlnp_importance(fit, rows$test, rows = 3999:4000))
#' @export
tlnp_importance <- function(fit, new_data, rows = NULL, truth = NULL, repeats = 5) {
  fit <- open_fit(fit)
  check_count(repeats)
  frame <- as_frame(new_data, "new_data")
  result <- if (is.null(rows)) {
    permutation_importance(fit, frame, truth, repeats)
  } else {
    if (is.logical(rows) && length(rows) == nrow(frame)) {
      rows <- which(rows)
    }
    check_count(rows, paste0("[1, ", nrow(frame), "]"), size = NA)
    row_contributions(fit, frame, unique(rows), truth)
  }
  tibble::new_tibble(result, class = "tlnp_importance")
}

permutation_importance <- function(fit, frame, truth, repeats) {
  # Units change no estimate, and there is no interval here.
  table <- score_test_rows(fit, frame, read_test_rows(fit, frame, truth, list(cluster = FALSE)))
  group <- suppressWarnings(new_groups(fit, frame))[table$row]
  columns <- predictor_names(fit$schema)
  frame <- slice_rows(frame[columns], table$row)
  miss <- function(score) {
    table$score <- score
    classes <- by_class(table)
    matched_miss(classes$normal, classes$abnormal, fit$calibration$alpha)
  }
  before <- miss(table$score)
  rise <- function(column, donors) {
    frame[[column]] <- donors[[column]]
    swapped <- score_rows(fit, frame, seq_len(nrow(frame)), "new_data")
    swapped$group <- group
    miss(margins(fit$calibration, with_scores(swapped, fit$calibration))) - before
  }
  shuffle_once <- function() vapply(columns, rise, 0, slice_rows(frame, sample.int(nrow(frame))))
  rises <- matrix(replicate(repeats, shuffle_once()), length(columns))
  result <- tibble::tibble(
    column = columns,
    importance = rowMeans(rises),
    sd = apply(rises, 1, stats::sd)
  )
  result[order(-result$importance), ]
}

#' @rdname tlnp_importance
#' @export
autoplot.tlnp_importance <- function(object, ..., top = 12) {
  check_no_dots(...)
  check_count(top)
  by_row <- "row" %in% names(object)
  data <- data.frame(
    size = object[[if (by_row) "contribution" else "importance"]],
    label = if (by_row) paste(object$column, "=", object$value) else object$column,
    panel = in_given_order(if (by_row) row_titles(object) else "")
  )
  weight <- if (by_row) abs(data$size) else data$size
  places <- stats::ave(-weight, data$panel, FUN = function(x) rank(x, ties.method = "first"))
  data <- data[places <= top, ]
  data$place <- factor(rank(data$size, ties.method = "first"))
  ggplot2::ggplot(data, ggplot2::aes(.data$size, .data$place)) +
    ggplot2::geom_col(fill = plot_colours(1)) +
    ggplot2::scale_y_discrete(labels = stats::setNames(data$label, data$place)) +
    (if (by_row) ggplot2::facet_wrap("panel", scales = "free_y")) +
    plot_style(
      x = if (by_row) "Contribution to the score" else "Rise in the miss rate when shuffled",
      y = "Column"
    )
}

#' @rdname tlnp_importance
#' @export
plot.tlnp_importance <- function(x, ...) {
  draw_autoplot(x, ...)
}

row_titles <- function(reasons) {
  paste0("Row ", reasons$row, ifelse(reasons$basis == "labels", "", ", by the one-class score"))
}
