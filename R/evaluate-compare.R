#' Compare detectors on one test set
#'
#' Compares each detector with the first, at the same false-alarm rate on the test rows: a detector
#' that flags more would otherwise look better. The intervals are paired over the abnormal rows, and
#' allow for the cuts being estimated from the normal ones, and for units and weights.
#'
#' @param ... Two or more detectors from [tlnp()], preferably named, or one list of them. For the
#'   methods, empty.
#' @inheritParams tlnp_evaluate
#' @param alpha `NULL` for the first detector's level, or a number between 0 and 1.
#' @param object,x A result of `tlnp_compare()`.
#' @return A list of class `tlnp_comparison`, of four tibbles:
#'   * `errors`: [tlnp_evaluate()] of each detector at its own threshold;
#'   * `differences`: each detector's miss rate at `alpha` less the first's, with limits;
#'   * `curve`: the same over a range of `alpha`;
#'   * `ranges`: the stretches of that range where one is `better`. The intervals are pointwise, so
#'     a short stretch can be chance.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()
#' comparison <- tlnp_compare(
#'   pooled = tlnp(y ~ ., rows$target, rows$source, method = "pooled_np"),
#'   target_only = tlnp(y ~ ., rows$target, method = "target_np"),
#'   new_data = rows$test
#' )
#' comparison
#' plot(comparison)
#' @export
tlnp_compare <- function(
  ...,
  new_data,
  truth = NULL,
  alpha = NULL,
  level = 0.95,
  cluster = NULL,
  time = NULL,
  weights = NULL
) {
  fits <- read_detectors(list(...), as.list(substitute(list(...)))[-1])
  if (missing(new_data)) {
    new_data <- attr(fits, "new_data") %||% check_table(new_data, "new_data")
  }
  alpha <- check_number(alpha, "(0, 1)", null = TRUE) %||% fits[[1]]$calibration$alpha
  check_number(level, "(0, 1)")
  rows <- read_test_rows(fits[[1]], new_data, truth, key_arguments(new_data, environment()))
  same_truth <- function(fit) {
    identical(
      suppressMessages(read_truth(fit, new_data, truth))[rows$table$row],
      rows$table$abnormal
    )
  }
  if (!all(vapply(fits, same_truth, NA))) {
    abort_tlnp("argument", "The detectors must look for the same abnormal rows.")
  }
  scores <- lapply(fits, function(fit) by_class(score_test_rows(fit, new_data, rows)))

  lowest <- min(alpha, max(0.001, 10 / length(scores[[1]]$normal$score)))
  alphas <- sort(unique(c(alpha, signif(exp(seq(log(lowest), log(0.5), length.out = 40)), 2))))
  curve <- stack_named(lapply(scores[-1], miss_differences, scores[[1]], alphas, level), "detector")
  structure(
    list(
      errors = stack_named(lapply(scores, evaluate_scores, alpha, level), "detector"),
      differences = curve[curve$alpha == alpha, ],
      curve = curve,
      ranges = better_ranges(curve, names(fits)[1]),
      reference = names(fits)[1],
      level = level
    ),
    class = "tlnp_comparison"
  )
}

stack_named <- function(frames, column) {
  tibble::as_tibble(vctrs::vec_rbind(!!!frames, .names_to = column))
}

# A named list of detectors. A table after them is the test set, passed without its name.
read_detectors <- function(given, expressions) {
  by_code <- rlang::names2(given) == "" & vapply(expressions, is.name, NA)
  names(given) <- replace(rlang::names2(given), by_code, as.character(expressions[by_code]))
  last <- if (length(given) > 0) given[[length(given)]]
  new_data <- if (is.data.frame(last) || is_matrix(last)) last
  fits <- given[seq_len(length(given) - !is.null(new_data))]
  if (length(fits) == 1 && rlang::is_bare_list(fits[[1]])) {
    fits <- fits[[1]]
  }
  labels <- rlang::names2(fits)
  labels[labels == ""] <- paste("detector", which(labels == ""))
  fits <- Map(open_fit, fits, labels)
  if (length(fits) < 2) {
    abort_tlnp("argument", "Give at least two detectors.")
  }
  structure(fits, names = make.unique(labels), new_data = new_data)
}

# Flags at exactly each false-alarm rate, where a row tied with the cut counts in part, and the
# slope of the ROC curve there.
matched_flags <- function(scores, alphas) {
  matched <- matched_cut(scores$normal, alphas)
  step <- pmin(alphas, 1 - alphas) / 2
  misses <- matrix(
    matched_miss(scores$normal, scores$abnormal, c(alphas - step, alphas + step)),
    ncol = 2
  )
  list(
    slope = (misses[, 1] - misses[, 2]) / (2 * step),
    of = function(class, i) flags_at(scores[[class]]$score, matched, i)
  )
}

miss_differences <- function(scores, reference, alphas, level) {
  own <- matched_flags(scores, alphas)
  other <- matched_flags(reference, alphas)
  interval <- function(i) {
    # A normal row moves each cut, and with it the miss rate, by the slope of that ROC curve.
    influence <- own$slope[i] * own$of("normal", i) - other$slope[i] * other$of("normal", i)
    from_cuts <- core_means(scores$normal, list(influence))$variance
    paired_interval(
      other$of("abnormal", i) - own$of("abnormal", i),
      scores$abnormal,
      level,
      from_cuts
    )
  }
  limits <- vapply(seq_along(alphas), interval, numeric(3))
  tibble::tibble(alpha = alphas, difference = limits[1, ], lower = limits[2, ], upper = limits[3, ])
}

better_ranges <- function(curve, reference) {
  curve$better <- ifelse(curve$upper < 0, curve$detector, ifelse(curve$lower > 0, reference, NA))
  run <- vctrs::vec_identify_runs(curve[c("detector", "better")])
  ranges <- curve[!duplicated(run), c("detector", "better")]
  ranges$from <- curve$alpha[!duplicated(run)]
  ranges$to <- curve$alpha[!duplicated(run, fromLast = TRUE)]
  ranges[!is.na(ranges$better), ]
}

#' @rdname tlnp_compare
#' @export
print.tlnp_comparison <- function(x, ...) {
  differences <- x$differences
  ranges <- x$ranges
  writeLines("Errors at each detector's own threshold, and misses at the same false-alarm rate")
  errors <- as.data.frame(x$errors[c("detector", "type1", "type2", "matched_type2")])
  print(errors, digits = 3, row.names = FALSE)
  limits <- sprintf(
    "(%s interval: %+.3f to %+.3f)",
    percent(x$level),
    differences$lower,
    differences$upper
  )
  write_section(
    sprintf("Miss rate less that of %s, at alpha = %s", quoted(x$reference), differences$alpha[1]),
    sprintf("%s: %+.3f %s", quoted(differences$detector), differences$difference, limits)
  )
  worse <- as.character(ifelse(ranges$better == x$reference, ranges$detector, x$reference))
  claims <- sprintf("%s misses fewer than %s", quoted(as.character(ranges$better)), quoted(worse))
  spans <- ifelse(ranges$from < ranges$to, paste(ranges$from, "to", ranges$to), ranges$from)
  spans <- vapply(split(spans, in_given_order(claims)), toString, "")
  none <- if (nrow(ranges) == 0) "At no alpha can these test rows tell."
  write_section("Where one is better", c(sprintf("%s at alpha %s.", names(spans), spans), none))
  invisible(x)
}

#' @rdname tlnp_compare
#' @export
autoplot.tlnp_comparison <- function(object, ...) {
  check_no_dots(...)
  ggplot2::ggplot(object$curve, ggplot2::aes(.data$alpha, .data$difference)) +
    ggplot2::geom_hline(yintercept = 0, linetype = "dashed") +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$detector),
      alpha = 0.2
    ) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$detector)) +
    ggplot2::scale_x_log10() +
    plot_style(
      x = "False-alarm rate",
      y = paste("Miss rate less that of", quoted(object$reference)),
      colour = NULL,
      fill = NULL,
      caption = paste("Pointwise", percent(object$level), "intervals. Below 0 is better.")
    )
}

#' @rdname tlnp_compare
#' @export
plot.tlnp_comparison <- function(x, ...) {
  draw_autoplot(x, ...)
}
