# Probabilities: a logistic curve through the held-out scores of the target's rows (Platt scaling).

# Returns the log odds at the training prevalence as an intercept and a slope on the detector's
# score, or NULL if no abnormal row could be held out.
learn_probability <- function(held_out, training_scores, target) {
  if (length(held_out$abnormal) == 0) {
    return(NULL)
  }
  counts <- c(target$normal, target$abnormal)
  points <- list(thin(held_out$normal, 500), thin(held_out$abnormal, 200))
  class <- rep(1:2, lengths(points))
  # Targets just short of 0 and 1 keep the slope finite when the classes separate.
  targets <- c(1 / (counts[1] + 2), (counts[2] + 1) / (counts[2] + 2))[class]
  weights <- (counts / lengths(points))[class]
  x <- unlist(points)
  log_odds <- function(line) line[1] + line[2] * x
  line <- stats::optim(
    c(log(counts[2] / counts[1]), 0.1),
    function(line) {
      -sum(weights * (stats::plogis(-log_odds(line), log.p = TRUE) + targets * log_odds(line)))
    },
    function(line) crossprod(cbind(1, x), weights * (stats::plogis(log_odds(line)) - targets)),
    method = "L-BFGS-B",
    lower = c(-Inf, 1e-3)
  )$par
  # The held-out scores are standardised over the normal rows, so the detector's must be too.
  spread <- stats::sd(training_scores)
  slope <- line[2] / if (spread > 0) spread else 1
  list(
    intercept = line[1] - slope * mean(training_scores),
    slope = slope,
    prevalence = counts[2] / sum(counts)
  )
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
