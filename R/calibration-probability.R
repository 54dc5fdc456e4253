# Probabilities, from where held-out cases fall among the normal rows: see likelihood_ratio.h.

# The scores have drifted if the normal rows' mean probability has moved by this factor.
probability_drift <- 1.5

# The curve from the blend's score to the log odds at this `prevalence`, or NULL without cases.
# `normal` are the normal rows' scores, and `cases` the abnormal rows' spread_p_values().
learn_probability <- function(normal, cases, prevalence) {
  if (length(cases$score) == 0) {
    return(NULL)
  }
  least <- 1 / (size_at(normal, 0.05, 0.25) + 1)
  weights <- unit_count(cases) * weights_of(cases) / sum(weights_of(cases))
  shares <- c(1, stats::plogis(seq(4, stats::qlogis(least / 2), length.out = 40)))
  scores <- matched_cut(normal, shares)$score
  ratios <- core_log_ratios(cases$score, weights, least, shares)
  # The slight slope keeps the ranking where the curve is level.
  slope <- 1e-3 / score_spread(normal$score)
  list(
    intercept = stats::qlogis(prevalence) - slope * mean(normal$score),
    slope = slope,
    scores = unique(scores),
    ratios = as.vector(tapply(ratios, match(scores, scores), mean)),
    prevalence = prevalence
  )
}

# Tied cases are spread over their range of p-values. Folds blur ties, so the shares that are `tied`
# may be those of other scores.
spread_p_values <- function(normal, scores, tied = core_shares(normal, scores)$at) {
  shares <- core_shares(normal, scores)
  middle <- pmax(shares$above + shares$at / 2, 0.5 / length(normal$score), tied / 2)
  spread <- stats::ave(tied, tied, FUN = function(x) stats::ppoints(length(x), 0.5) - 0.5)
  pmin(middle, 1 - tied / 2) + tied * spread
}

score_spread <- function(scores) {
  if (isTRUE(stats::sd(scores) > 0)) stats::sd(scores) else 1
}

curve_log_odds <- function(curve, scores) {
  bend <- if (length(curve$scores) > 1) stats::approx(curve$scores, curve$ratios, scores, rule = 2)
  curve$intercept + curve$slope * scores + (bend$y %||% 0)
}

abnormal_log_odds <- function(fit, scores, prevalence) {
  curve <- fit$probability
  if (isTRUE(curve$groups_apart)) {
    abort_tlnp(
      "probability",
      "The groups' scores have drifted apart, so no one curve gives their probabilities.",
      i = "Fit again on recent rows, or use {.code type = \"p_value\"}."
    )
  }
  if (is.null(curve) || isTRUE(curve$drifted) || any(has_drifted(fit$calibration))) {
    abort_tlnp(
      "probability",
      if (is.null(curve)) {
        "Probabilities need a detector fitted with at least two abnormal rows in the target."
      } else {
        "The scores have drifted since the detector saw abnormal rows, so its probabilities would
         not hold."
      },
      i = "Give {.fn tlnp_recalibrate} recent rows with {fewest_rows_to_estimate} abnormal ones or
           more.",
      i = "Or use {.code type = \"p_value\"} or {.code type = \"score\"}."
    )
  }
  shift <- stats::qlogis(prevalence %||% curve$prevalence) - stats::qlogis(curve$prevalence)
  shift + curve_log_odds(curve, scores)
}

# The curve for a fit that has been recalibrated on fresh rows. With enough cases it is theirs.
# Otherwise the `old` calibration's holds if the normal rows score as they did.
recalibrated_probability <- function(fit, old) {
  curve <- fit$probability
  if (isTRUE(curve$groups_apart) || have_drifted_apart(old, fit$calibration)) {
    return(list(groups_apart = TRUE))
  }
  normal <- blend_sample(fit$calibration$normal)
  cases <- blend_sample(fit$calibration$abnormal)
  if (length(cases$score) >= fewest_rows_to_estimate) {
    cases$score <- spread_p_values(normal, cases$score)
    return(learn_probability(normal, cases, fit$reference$prevalence))
  }
  if (!is.null(curve)) {
    mean_chance <- function(sample) {
      sample_mean(stats::plogis(curve_log_odds(curve, sample$score)), sample)
    }
    curve$usual <- curve$usual %||% mean_chance(blend_sample(old$normal))
    curve$drifted <- abs(log(mean_chance(normal) / curve$usual)) > log(probability_drift)
  }
  curve
}

# Whether some group's normal rows have moved against those of the others.
have_drifted_apart <- function(old, new) {
  if (is.null(new$groups) || !identical(names(old$groups), names(new$groups))) {
    return(FALSE)
  }
  centers <- function(calibration) {
    calibration$normal <- blend_sample(calibration$normal)
    vapply(group_samples(calibration), function(sample) sample_mean(sample$score, sample), 0)
  }
  before <- old$slots[find_members(old, new$groups)][match(seq_along(new$size), new$slots)]
  moves <- (centers(new) - centers(old)[before]) / score_spread(blend_sample(old$normal)$score)
  limits <- least_drift(1 / (1 / new$size + 1 / old$size[before]))
  isTRUE(any(abs(moves - stats::median(moves, na.rm = TRUE)) > limits))
}
