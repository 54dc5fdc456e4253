# The one-class score, for abnormal rows unlike any labelled one: a row's greatest distance from the
# normal rows' mean in any column, in their standard deviations. A row's score is the higher of the
# blend's and this one on the blend's scale, and the threshold is set after that.

novelty_constants <- list(
  # Its part of alpha: the first always, and the second with no label.
  least_part = 0.01,
  unlabelled_part = 0.5,
  # It flags from this distance at the latest. A column whose normal rows reach further has a heavy
  # tail, and there that is `heavy` times their farthest.
  far = 16,
  heavy = 1.5,
  # The rise of the score, in the blend's standard deviations, at e times the distance.
  slope = 3
)

# `scores` are the blend's on the normal rows, `held_out` their standardised held-out ones.
learn_novelty <- function(columns, encoder, scores, held_out, labels, alpha, runtime) {
  constants <- novelty_constants
  n <- length(scores)
  scales <- core_learn_scales(columns, n, n, runtime)
  reach <- unlist(Map(
    function(x, center) max(abs(x[is.finite(x)] - center), 0),
    columns,
    scales$mean
  ))
  spreads <- ifelse(reach > 0, scales$deviation, encoder$deviation)
  spreads <- ifelse(
    reach > constants$far * spreads,
    reach / constants$far * constants$heavy,
    spreads
  )
  recorded <- vapply(columns, function(x) any(is.finite(x)), NA)
  # Every later row has a time unlike the training rows'.
  timed <- encoder$kinds == "time"
  timed <- c(
    timed,
    vapply(encoder$differences, function(pair) timed[pair$first] != timed[pair$second], NA)
  )
  novelty <- list(
    centers = scales$mean,
    spreads = spreads * (recorded & encoder$levels == 0 & !timed),
    intercept = 0,
    slope = 1
  )
  part <- constants$least_part + constants$unlabelled_part / (1 + labels)^2
  distances <- core_novelty(columns, n, novelty)
  cut <- matched_cut(new_sample(distances), alpha * part)$score
  spread <- if (stats::sd(scores) > 0) stats::sd(scores) else 1
  threshold <- mean(scores) + spread * matched_cut(new_sample(held_out), alpha * (1 - part))$score
  novelty$slope <- constants$slope * spread
  novelty$intercept <- threshold - novelty$slope * cut
  novelty
}
