# The one-class score, for abnormal rows unlike any labelled one: a row's greatest distance from the
# normal rows' mean in any column, in their standard deviations. A row's score is the higher of the
# blend's and this one on the blend's scale, and the threshold is set after that.

novelty_constants <- list(
  # Its part of alpha: the first always, and the second with no label.
  least_part = 0.01,
  unlabelled_part = 0.5,
  # It never flags nearer than this. In bounded columns or labels alone, every row is about as far
  # as the farthest, and would be lifted to the threshold.
  near = 2.5,
  # It flags from this distance at the latest, except on a side of a column that normal rows reach
  # half as far on. Such heavy tails together may take `most_part` of alpha, and less where
  # many labels say what is abnormal.
  far = 16,
  most_part = 0.06,
  # The rise of the score, in the blend's standard deviations, at e times the distance.
  slope = 10
)

# The held-out scores of the target's normal rows, on the scale of the blend's `score`.
held_out_normals <- function(training, held_out) {
  scores <- training$score[!training$abnormal]
  mean(scores) + score_spread(scores) * held_out$normal
}

# Each column's `center` and `spread` in these normal rows, and the spreads by which they reach
# `below` and `above` it. A spread of 0 leaves a column out.
novelty_scales <- function(columns, encoder, clocks) {
  moments <- vapply(
    columns,
    function(x) {
      x <- x[is.finite(x)]
      center <- sum(x / length(x))
      x <- x - center
      c(center, sqrt(sum(x^2) / abs(length(x) - 1)), -min(x, 0), max(x, 0), length(x))
    },
    numeric(5)
  )
  spread <- ifelse(moments[3, ] + moments[4, ] > 0, moments[2, ], encoder$deviation)
  # Every later row has a time unlike the training rows', and a label's rate is no measurement.
  timed <- encoder$kinds == "time" | clocks
  skipped <- c(
    timed,
    vapply(encoder$differences, function(pair) timed[pair$first] != timed[pair$second], NA),
    rep(TRUE, length(encoder$rates))
  )
  used <- is.finite(moments[1, ] + spread) & moments[5, ] > 0 & encoder$levels == 0 & !skipped
  scales <- list(
    center = moments[1, ],
    spread = spread,
    below = moments[3, ] / spread,
    above = moments[4, ] / spread
  )
  lapply(scales, replace, !used, 0)
}

# A row's distance from the mean of the other n - 1, from its distance from the mean of all.
distance_from_others <- function(distance, n) {
  distance * sqrt(n * (n - 2) / pmax((n - 1)^2 - n * distance^2, 1e-3 * n^2))
}

learn_novelty <- function(encoded, training, held_out, alpha) {
  constants <- novelty_constants
  labels <- count_rows(training, character())$evidence
  normal <- which(!training$abnormal)
  columns <- lapply(encoded$columns, `[`, normal)
  scales <- novelty_scales(columns, encoded$encoder, encoded$clocks)
  plain <- list(
    centers = scales$center,
    below = scales$spread,
    above = scales$spread,
    intercept = 0,
    slope = 1
  )
  distances <- distance_from_others(
    exp(core_novelty(columns, length(normal), plain)),
    length(normal)
  )

  part <- constants$least_part + constants$unlabelled_part / (1 + labels)^2
  cuts <- matched_cut(
    new_sample(distances),
    alpha * c(part, max(part, constants$most_part / effort(labels)^2))
  )$score
  cut <- min(max(cuts[1], constants$near), constants$far)
  limit <- max(cuts[2], cut)
  widened <- function(reach) {
    scales$spread * ifelse(reach > constants$far / 2, max(limit / constants$far, 1), 1)
  }
  part <- max(part, mean(distances > limit) / alpha)
  threshold <- matched_cut(
    new_sample(held_out_normals(training, held_out)),
    alpha * (1 - part)
  )$score
  slope <- constants$slope * score_spread(training$score[normal])
  list(
    centers = scales$center,
    below = widened(scales$below),
    above = widened(scales$above),
    intercept = threshold - slope * log(cut),
    slope = slope
  )
}

# Each row's one-class score, as learned without its fold.
held_out_novelty <- function(encoded, training, held_out, alpha) {
  scores <- numeric(nrow(training))
  for (fold in unique(training$fold)) {
    out <- training$fold == fold
    others <- replace(encoded, "columns", list(lapply(encoded$columns, `[`, !out)))
    kept <- list(normal = held_out$normal[!out[!training$abnormal]])
    novelty <- learn_novelty(others, slice_rows(training, !out), kept, alpha)
    scores[out] <- core_novelty(lapply(encoded$columns, `[`, out), sum(out), novelty)
  }
  scores
}

# An abnormal row that the one-class score flags is no miss, whatever the blend makes of it. That
# score has seen no abnormal row, so each is held out from it.
allow_for_novelty <- function(trained, training, novel) {
  normal <- !training$abnormal
  reference <- pmax(held_out_normals(training, trained$held_out), novel[normal])
  p <- core_p_values(
    reference,
    training$weight[normal],
    sum(normal),
    novel[training$abnormal]
  )
  lowered <- function(p_values) if (length(p_values) > 0) pmin(p_values, p) else p_values
  trained$held_out$p_values <- lowered(trained$held_out$p_values)
  trained$record$by_source <- lapply(trained$record$by_source, lowered)
  trained
}
