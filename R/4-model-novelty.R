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

# The held-out scores of the target's normal rows, on the scale of the blend's `score`.
held_out_normals <- function(training, held_out) {
  scores <- training$score[training$domain == 0 & !training$abnormal]
  mean(scores) + score_spread(scores) * held_out$normal
}

learn_novelty <- function(encoded, training, held_out, labels, alpha, runtime) {
  constants <- novelty_constants
  encoder <- encoded$encoder
  normal <- training$domain == 0 & !training$abnormal
  columns <- lapply(encoded$columns, `[`, normal)
  n <- sum(normal)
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
  threshold <- matched_cut(
    new_sample(held_out_normals(training, held_out)),
    alpha * (1 - part)
  )$score
  novelty$slope <- constants$slope * score_spread(training$score[normal])
  novelty$intercept <- threshold - novelty$slope * cut
  novelty
}

# An abnormal row that the one-class score flags is no miss, whatever the blend makes of it. That
# score has seen no abnormal row, so each is held out from it.
allow_for_novelty <- function(trained, training, novel) {
  target <- training$domain == 0
  normal <- target & !training$abnormal
  reference <- pmax(held_out_normals(training, trained$held_out), novel[normal])
  p <- core_p_values(
    reference,
    training$weight[normal],
    sum(normal),
    novel[target & training$abnormal]
  )
  lowered <- function(p_values) if (length(p_values) > 0) pmin(p_values, p) else p_values
  trained$held_out$p_values <- lowered(trained$held_out$p_values)
  trained$record$by_source <- lapply(trained$record$by_source, lowered)
  trained
}
