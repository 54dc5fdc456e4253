# The one-class score, for abnormal rows unlike any labelled one: a row's distance from the normal
# rows, put on the blend's scale so that it takes one `part` of the false alarms at any alpha.

one_class_constants <- list(
  parts = c(0.003, 0.01, 0.03, 0.06, 0.12, 0.2, 0.35, 0.5, 0.7),
  # The labels must save this many misses for each unit that the part moves from the usual one.
  doubt = 4,
  # The shares of normal rows that the curve has a knot for.
  shares = 2^-seq(0, 24, by = 0.5)
)

usual_part <- function(labels) {
  0.5 / (1 + labels)^2
}

# Its `step`, its `part` and `error` for the `report`, the held-out `scores` of the `training` rows,
# and a function that `adjusts` the abnormal rows' p-values from a blend for it. `blend` has the
# normal rows' held-out scores, and `p_values` are the abnormal rows' among them.
learn_one_class <- function(encoded, training, blend, p_values, settings) {
  learned <- core_learn_ranges(
    encoded$columns,
    training,
    measured_deviations(encoded),
    sum(encoded$features$kind %in% names(kind_empties)),
    new_runtime(settings$control$threads)
  )
  normal <- !training$abnormal
  shares <- one_class_constants$shares
  knots <- distance_knots(new_sample(log1p(learned$sum[normal]), training$weight[normal]))
  with_curve <- function(heights, last_slope) {
    c(learned$ranges, list(knots = knots, heights = heights, last_slope = last_slope))
  }
  heights_of <- function(model) core_one_class_heights(learned$sum, learned$far, model)
  # The share of normal rows that lie as far out as each abnormal row.
  beyond <- exp(-heights_of(with_curve(-log(shares), 0)))[!normal]

  labelled <- slice_rows(training, !normal)
  part_without <- function(fold) {
    kept <- !labelled$fold %in% fold
    choose_part(p_values[kept], beyond[kept], slice_rows(labelled, kept), settings$alpha)
  }
  part <- part_without(NULL)
  model <- with_curve(
    blend_heights(blend, shares * (1 - part) / part),
    score_spread(blend$score) / 10
  )
  folds <- unique(labelled$fold)
  parts <- vapply(folds, part_without, 0)[match(labelled$fold, folds)]
  far_share <- sample_mean(learned$far[normal] > 0, blend)
  list(
    step = rlang::exec(new_step, "distance", encoded$features$value, "unusual", !!!model),
    report = list(part = part, error = smoothed_misses(beyond, labelled, settings$alpha)),
    scores = heights_of(model),
    adjusts = function(p) {
      if (length(p) > 0) pmin(joint_p_values(p, beyond, parts) + far_share, 1) else p
    }
  )
}

# Each column's deviation, or NA where no value of it is unusual. Every later row has a time unlike
# the training rows', and a label or its rate is no measurement.
measured_deviations <- function(encoded) {
  features <- encoded$features
  timed <- features$value[features$kind == "time" | encoded$clocks]
  skipped <- features$value %in% timed | features$levels > 0 | endsWith(features$kind, "rate")
  for (j in which(features$kind == "difference")) {
    skipped[j] <- sum(find_step(encoded$steps, features$value[j])$inputs %in% timed) == 1
  }
  replace(features$deviation, skipped, NA)
}

# The log distance that each share of the normal rows exceeds. Past their highest twenty, its tail
# is taken as exponential (Hill's estimate).
distance_knots <- function(distances) {
  shares <- one_class_constants$shares
  seen <- min(20 / length(distances$score), 0.25)
  knots <- matched_cut(distances, pmax(shares, seen))$score
  excess <- sample_mean(pmax(distances$score - max(knots), 0), distances) / seen
  # Tied rows get the first of their knots.
  knots + excess * pmax(log(seen / shares), 0) + 1e-4 * seq_along(shares)
}

# The blend's score that each share of the `normal` rows exceeds. Past the highest, it goes on to
# two deviations more.
blend_heights <- function(normal, shares) {
  past <- pmax(-log(shares * length(normal$score)), 0)
  matched_cut(normal, pmin(shares, 1))$score +
    2 * score_spread(normal$score) * past / max(past, 1)
}

joint_p_values <- function(p, beyond, part) {
  pmin(p / (1 - part), beyond / part)
}

choose_part <- function(p, beyond, labelled, alpha) {
  labels <- count_rows(labelled, character())$evidence
  usual <- max(usual_part(labels), one_class_constants$parts[1])
  if (length(p) == 0 || anyNA(p)) {
    return(usual)
  }
  parts <- c(usual, one_class_constants$parts)
  misses <- function(part) {
    labels * smoothed_misses(joint_p_values(p, beyond, part), labelled, alpha)
  }
  parts[which.min(vapply(parts, misses, 0) + one_class_constants$doubt * abs(parts - usual))]
}

smoothed_misses <- function(p, labelled, alpha) {
  misses <- stats::plogis(log(p / alpha) / blend_constants$softness)
  nan_to_na(stats::weighted.mean(misses, labelled$weight))
}
