# Probabilities, from where held-out cases fall among the normal rows. Their p-values are a mixture
# of exponential tails, whose density is the likelihood ratio. It rises with the score, levels off
# where the normal rows end, and averages 1 over them.

probability_constants <- list(
  # The prior counts as this many cases.
  prior_cases = 3,
  # The scores have drifted if the normal rows' mean probability has moved by this factor.
  drift = 1.5
)

# The curve from the blend's score to the log odds at this `prevalence`, or NULL without cases.
# `normal` are the normal rows' scores, and `cases` the abnormal rows' p-values among them.
learn_probability <- function(normal, cases, prevalence) {
  if (length(cases$score) == 0) {
    return(NULL)
  }
  least <- 1 / (size_at(normal, 0.05, 0.25) + 1)
  widths <- c(Inf, 2^-seq(1, max(-log2(3 * least), 1)))
  densities <- function(p) {
    tails <- outer(p, widths[-1], function(p, w) exp(-p / w) / (w * -expm1(-1 / w)))
    cbind(1, tails)
  }
  weights <- weights_of(cases) / sum(weights_of(cases))
  count <- kish_size(rowsum(weights, units_of(cases)))
  prior <- pmin(widths * 16, 1)
  mix <- mixture_shares(
    densities(cases$score),
    count * weights,
    probability_constants$prior_cases * prior / sum(prior)
  )
  shares <- c(1, stats::plogis(seq(4, stats::qlogis(least / 2), length.out = 40)))
  scores <- matched_cut(normal, shares)$score
  ratios <- log(drop(densities(shares) %*% mix))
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

# By expectation and maximisation, with `prior` counts for the components.
mixture_shares <- function(densities, weights, prior) {
  mix <- prior / sum(prior)
  for (step in 1:60) {
    counts <- mix * drop(crossprod(densities, weights / drop(densities %*% mix))) + prior
    mix <- counts / sum(counts)
  }
  mix
}

score_spread <- function(scores) {
  if (isTRUE(stats::sd(scores) > 0)) stats::sd(scores) else 1
}

curve_log_odds <- function(curve, scores) {
  bend <- if (length(curve$scores) > 1) stats::approx(curve$scores, curve$ratios, scores, rule = 2)
  curve$intercept + curve$slope * scores + (bend$y %||% 0)
}

abnormal_log_odds <- function(fit, scores, prevalence) {
  curve <- fit$detector$probability
  if (is.null(curve) || isTRUE(curve$drifted) || has_drifted(fit$calibration)) {
    abort_tlnp(
      c(
        if (is.null(curve)) {
          "Probabilities need a detector fitted with at least two abnormal rows in the target."
        } else {
          "The scores have drifted since the detector saw abnormal rows, so its probabilities would
           not hold."
        },
        i = "Give {.fn tlnp_recalibrate} recent rows with {fewest_rows_to_estimate} abnormal ones or
             more.",
        i = "Or use {.code type = \"p_value\"} or {.code type = \"score\"}."
      ),
      "probability"
    )
  }
  shift <- stats::qlogis(prevalence %||% curve$prevalence) - stats::qlogis(curve$prevalence)
  shift + curve_log_odds(curve, scores)
}

# The curve for a fit that has been recalibrated on fresh rows. With enough cases it is theirs.
# Otherwise the `old` calibration's holds if the normal rows score as they did.
recalibrated_probability <- function(fit, old) {
  curve <- fit$detector$probability
  normal <- blend_sample(fit$calibration$normal)
  cases <- blend_sample(fit$calibration$abnormal)
  if (length(cases$score) >= fewest_rows_to_estimate) {
    cases$score <- sample_p_values(normal, cases$score)
    return(learn_probability(normal, cases, fit$reference$prevalence))
  }
  if (!is.null(curve)) {
    mean_chance <- function(sample) {
      sample_mean(stats::plogis(curve_log_odds(curve, sample$score)), sample)
    }
    curve$usual <- curve$usual %||% mean_chance(blend_sample(old$normal))
    curve$drifted <- abs(log(mean_chance(normal) / curve$usual)) > log(probability_constants$drift)
  }
  curve
}
