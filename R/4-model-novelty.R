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

# Each column's center and spread in these normal rows, and whether its tail is `heavy`.
novelty_scales <- function(columns, encoder) {
  constants <- novelty_constants
  moments <- vapply(
    columns,
    function(x) {
      x <- x[is.finite(x)]
      c(mean(x), if (length(x) > 1) stats::sd(x) else NA, max(abs(x - mean(x)), 0))
    },
    numeric(3)
  )
  reach <- moments[3, ]
  spreads <- ifelse(reach > 0, moments[2, ], encoder$deviation)
  heavy <- reach == 0 | reach > constants$far / 2 * spreads
  spreads <- ifelse(
    reach > constants$far * spreads,
    reach / constants$far * constants$heavy,
    spreads
  )
  # Every later row has a time unlike the training rows'.
  timed <- encoder$kinds == "time"
  timed <- c(
    timed,
    vapply(encoder$differences, function(pair) timed[pair$first] != timed[pair$second], NA)
  )
  used <- is.finite(moments[1, ] + spreads) & encoder$levels == 0 & !timed
  list(
    centers = ifelse(used, moments[1, ], 0),
    spreads = ifelse(used, spreads, 0),
    heavy = used & heavy,
    intercept = 0,
    slope = 1
  )
}

learn_novelty <- function(encoded, training, held_out, labels, alpha) {
  constants <- novelty_constants
  normal <- which(training$domain == 0 & !training$abnormal)
  scales <- function(rows) novelty_scales(lapply(encoded$columns, `[`, rows), encoded$encoder)
  # Rows lie further from the scales of others than from their own, so each half judges the other.
  halves <- split(normal, seq_along(normal) > length(normal) / 2)
  distances <- Map(
    function(rows, others) {
      core_novelty(lapply(encoded$columns, `[`, rows), length(rows), scales(others))
    },
    halves,
    rev(halves)
  )
  part <- constants$least_part + constants$unlabelled_part / (1 + labels)^2
  cut <- matched_cut(new_sample(unlist(distances, use.names = FALSE)), alpha * part)$score
  # Heavy tails must not raise the bar for the other columns.
  excess <- max(cut - log(constants$far), 0)
  novelty <- scales(normal)
  threshold <- matched_cut(
    new_sample(held_out_normals(training, held_out)),
    alpha * (1 - part)
  )$score
  slope <- constants$slope * score_spread(training$score[normal])
  list(
    centers = novelty$centers,
    spreads = novelty$spreads * exp(excess * novelty$heavy),
    intercept = threshold - slope * (cut - excess),
    slope = slope
  )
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
