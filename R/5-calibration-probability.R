# Probabilities: a logistic curve through the held-out scores of the target's rows (Platt scaling).

# Returns the log odds at the training prevalence as an intercept and a slope on the detector's
# score, or NULL if no abnormal row could be held out.
learn_probability <- function(held_out, training, prevalence) {
  if (length(held_out$abnormal) == 0) {
    return(NULL)
  }
  training_scores <- training$score[!training$abnormal]
  counts <- c(1 / prevalence - 1, 1) * length(held_out$abnormal)
  points <- list(
    thin(held_out$normal, 500, training$weight[!training$abnormal]),
    thin(held_out$abnormal, 200, training$weight[training$abnormal])
  )
  class <- rep(1:2, lengths(points))
  # Targets just short of 0 and 1 keep the slope finite when the classes separate.
  targets <- c(1 / (counts[1] + 2), (counts[2] + 1) / (counts[2] + 2))[class]
  weights <- (counts / lengths(points))[class]
  rows <- list(x = unlist(points), targets = targets)
  curve <- function(formula) {
    unname(stats::coef(suppressWarnings(stats::glm(
      formula,
      stats::quasibinomial(),
      rows,
      weights = weights
    ))))
  }
  line <- curve(targets ~ x)
  # Probabilities must rise with the score, even where the held-out scores do not.
  if (!isTRUE(line[2] >= 1e-3)) {
    line <- c(curve(targets ~ offset(1e-3 * x)), 1e-3)
  }
  # The held-out scores are standardised over the normal rows, so the detector's must be too.
  slope <- line[2] / score_spread(training_scores)
  list(
    intercept = line[1] - slope * mean(training_scores),
    slope = slope,
    prevalence = prevalence
  )
}

score_spread <- function(scores) {
  if (stats::sd(scores) > 0) stats::sd(scores) else 1
}

abnormal_log_odds <- function(detector, scores, prevalence) {
  curve <- detector$probability
  if (is.null(curve)) {
    abort_tlnp(
      c(
        "Probabilities need a detector fitted with at least two abnormal rows in the target.",
        i = "Use {.code type = \"p_value\"} or {.code type = \"score\"}."
      ),
      "probability"
    )
  }
  shift <- stats::qlogis(prevalence %||% curve$prevalence) - stats::qlogis(curve$prevalence)
  curve$intercept + shift + curve$slope * scores
}
