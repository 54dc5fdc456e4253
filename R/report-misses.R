# The miss rate to expect, and what each source changes in it.

fewest_rows_to_estimate <- 5

# The level on the held-out p-values that stands for each abnormal row's threshold.
held_out_levels <- function(fit) {
  calibration <- fit$calibration
  if (is.null(calibration$groups)) {
    return(calibration$level)
  }
  if (calibration$origin == "fresh") {
    return(expected_type1(calibration))
  }
  levels <- calibration$level[calibration$slots[fit$report$held_out$group]]
  replace(levels, is.na(levels), 0)
}

# The abnormal rows that tell the miss rate: the training rows, with these held-out `p_values`,
# unless the threshold has moved to rows that may have drifted from them; and the `tested` rows.
miss_rows <- function(fit, p_values, tested) {
  calibration <- fit$calibration
  crossed <- fit$report$held_out
  crossed <- sample_of(crossed, score = as.double(if (calibration$origin != "fresh") p_values))
  level <- rep_len(held_out_levels(fit), length(crossed$score))
  tested_p <- sample_p_values(calibration$normal, tested$score)
  c(
    bind_samples(crossed, sample_of(tested, score = tested_p)),
    list(level = level, tested_missed = margins(calibration, tested) <= 0)
  )
}

tells_misses <- function(rows, fit) {
  length(rows$score) >= fewest_rows_to_estimate && !is_tracked(fit$calibration)
}

miss_rate_interval <- function(
  fit,
  p_values,
  level,
  tested = list(score = numeric(), group = integer())
) {
  rows <- miss_rows(fit, p_values, tested)
  tail <- (1 - level) / 2
  if (!tells_misses(rows, fit)) {
    return(rate_interval(NULL))
  }
  sample <- sample_of(rows)
  missed <- function(levels) c(rows$score[seq_along(levels)] > levels, rows$tested_missed)
  interval <- rate_interval(missed(rows$level), sample, tail)
  estimate <- interval[["estimate"]]
  # Both the calibration rows and the held-out normal rows place the level with some error.
  size <- 1 / (1 / sum(fit$calibration$size) + 1 / fit$report$held_out$normal_size)
  levels <- exact_limits(rows$level * size, size, tail)
  moved <- c(sample_mean(missed(levels$upper), sample), sample_mean(missed(levels$lower), sample)) -
    estimate
  margins <- sqrt((interval[-1] - estimate)^2 + moved^2)
  c(
    estimate = estimate,
    lower = max(estimate - margins[[1]], 0),
    upper = min(estimate + margins[[2]], 1)
  )
}

# Only cross-fitted rows were scored both with and without the sources. Their difference is added to
# the `miss_rate`, which further rows may have a say in.
miss_rate_without_source <- function(fit, miss_rate, level) {
  alone <- miss_rate_interval(fit, fit$report$own$by_source[[1]], level)
  blend <- miss_rate_interval(fit, fit$report$held_out$score, level)
  pmin(pmax(alone + (miss_rate[[1]] - blend[[1]]), 0), 1)
}

# The miss rate at a false-alarm rate of exactly alpha, which no guarantee could promise.
matched_miss_rate <- function(fit) {
  rows <- miss_rows(fit, fit$report$held_out$score, fit$calibration$abnormal)
  if (!tells_misses(rows, fit)) {
    return(NA_real_)
  }
  sample_mean(rows$score > fit$calibration$alpha, rows)
}

# The fall in the miss rate from no source to the blend with these held-out `p_values`.
source_gain <- function(p_values, fit, level) {
  alone <- fit$report$own$by_source[[1]]
  if (min(length(alone), length(p_values)) < fewest_rows_to_estimate) {
    return(rep(NA_real_, 3))
  }
  levels <- held_out_levels(fit)
  gains <- (alone > levels) - (p_values > levels)
  unname(paired_interval(gains, fit$report$held_out, level))
}
