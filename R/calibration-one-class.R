# The one-class score at the threshold. Scored rows have the `blend`'s score and, if there is a
# one-class score, that as `unusual`. The threshold is set on the higher of the two. Above it the
# one-class score rises only slowly, so that the likeliest cases rank first.

# Of alpha, however far the normal rows have drifted.
most_part <- function(part) {
  (1 + 3 * part) / 4
}

# Adds each group's `floor`, under which the one-class score does not count. Taking rows off from
# the top by one score, and then by another, leaves the order statistic exact (Kemperman 1956).
admit_one_class <- function(calibration, alpha) {
  normal <- calibration$normal
  if (is.null(calibration$part)) {
    return(calibration)
  }
  floor_of <- function(rows) {
    weights <- weights_of(normal)[rows]
    led <- ifelse(normal$unusual[rows] > normal$blend[rows], normal$unusual[rows], -Inf)
    share <- max(
      most_part(calibration$part) * alpha,
      1.001 * weights[which.max(led)] / sum(weights)
    )
    first_out <- matched_cut(new_sample(led, weights), min(share, 1))$score
    admitted <- led[led > first_out]
    if (first_out == -Inf) {
      -Inf
    } else if (length(admitted) > 0) {
      max(min(admitted) - 1e-6 * abs(min(admitted)), (min(admitted) + first_out) / 2)
    } else {
      first_out + 1e-6 * abs(first_out)
    }
  }
  rows <- seq_along(normal$blend)
  calibration$floor <- unname(vapply(split(rows, normal$group %||% 1), floor_of, 0))
  calibration$normal$score <- pmax(
    normal$blend,
    admitted_scores(normal$unusual, calibration$floor[normal$group %||% 1])
  )
  calibration
}

admitted_scores <- function(unusual, floor) {
  replace(unusual, !(unusual > floor) %in% TRUE, -Inf)
}

ranked_scores <- function(scored, threshold, floor, part) {
  unusual <- admitted_scores(scored$unusual, floor)
  pmax(scored$blend, pmin(unusual, threshold + part^2 * (unusual - threshold)), na.rm = TRUE)
}

# The rows with the `score` that users see, before the threshold is taken off.
with_scores <- function(scored, calibration) {
  group <- scored$group %||% 1
  scored$score <- scored$blend %||% scored$score
  if (!is.null(scored$unusual)) {
    floor <- calibration$floor[group] %||% -Inf
    scored$score <- ranked_scores(
      scored,
      calibration$threshold[group],
      floor,
      calibration$part %||% 1
    )
  }
  scored
}

# The calibration's own rows, after its thresholds have moved.
rescore <- function(calibration) {
  classes <- c("normal", "abnormal")
  calibration[classes] <- lapply(calibration[classes], with_scores, calibration)
  calibration
}

# Whether only the one-class score flags each row.
is_only_unusual <- function(calibration, scored) {
  by_blend <- margins(calibration, list(score = scored$blend, group = scored$group)) > 0
  margins(calibration, scored) > 0 & !by_blend
}

blend_sample <- function(sample) {
  replace(sample, "score", list(sample$blend %||% sample$score))
}

one_class_shares <- function(calibration) {
  if (!is.null(calibration$part)) {
    normal <- calibration$normal
    c(part = calibration$part, flagged = sample_mean(is_only_unusual(calibration, normal), normal))
  }
}
