# The calibration: the normal rows that set the thresholds, and all that follows from them.

# `scored` has the scores, `weight`, `unit` and `group` of each row, and whether it is `abnormal`.
# The abnormal rows only tell the miss rate. `origin` says where the rows are from: "held_out" of
# the fit, held out by its "folds", "fresh", or "training" rows, which give no guarantee. `units` is
# the kind of unit, and `groups` are those of describe_rows(). `labels` are hashes of the ones that
# these rows have and the training rows lack.
new_calibration <- function(scored, origin, units, groups = NULL, labels = list()) {
  named <- if (!is.null(groups)) name_groups(scored, groups)
  members <- find_members(named, groups)[scored$group]
  part <- function(chosen) {
    rows <- which(chosen)[order(scored$blend[chosen])]
    c(
      sample_of(scored, rows, scored$blend),
      list(member = if (!is.null(groups)) members[rows]),
      if (!is.null(scored$unusual)) list(blend = scored$blend[rows], unusual = scored$unusual[rows])
    )
  }
  list(
    origin = origin,
    units = units,
    groups = named$groups,
    unnamed = named$unnamed,
    normal = part(!scored$abnormal),
    abnormal = part(scored$abnormal),
    labels = labels
  )
}

# Sets each group's `threshold`, which is Inf if its rows cannot keep the guarantee, and the
# effective `size` of those rows. `level` is the share of all normal rows that stands for it. A
# method may bring its `own` threshold for training rows.
set_thresholds <- function(calibration, alpha, delta, own = NULL) {
  if (!is.null(delta) && !has_guarantee(calibration)) {
    abort_tlnp(
      "argument",
      "This detector was fitted with {.code delta = NULL}, so it has no held-out rows.",
      i = "For a guarantee, give fresh normal rows as {.arg new_data}."
    )
  }
  if (!is.null(delta)) {
    check_calibration_size(units_of(calibration$normal), calibration$units, alpha, delta)
  }
  calibration[c("alpha", "delta", "tracked", "caps")] <- list(alpha, delta, NULL, NULL)
  cut <- function(slots) cut_slots(calibration, slots)
  calibration <- share_thresholds(calibration, cut)
  check_thresholds(calibration)
  warn_small_groups(calibration)

  normal <- calibration$normal
  n <- length(normal$score)
  above <- function(threshold) sample_mean(normal$score > threshold, normal)
  if (!is.null(calibration$groups)) {
    calibration$level <- is.finite(calibration$threshold) *
      (vapply(calibration$threshold, above, 0) * n + 1) /
      (n + 1)
  } else if (!is.null(own)) {
    # The method may have put it on a score.
    calibration$threshold <- if (any(abs(normal$score - own) < 1e-6)) {
      clear_of_ties(own, normal)
    } else {
      own
    }
    calibration$level <- above(own)
  } else {
    # Ties do not lower it, as they raise the held-out p-values that it is set against.
    calibration$level <- if (is.null(delta)) alpha else (calibration$share * n + 1) / (n + 1)
  }
  rescore(calibration)
}

# The calibration with a threshold for each of the `slots` of its members. They share delta.
cut_slots <- function(calibration, slots) {
  alpha <- calibration$alpha
  delta <- calibration$delta
  calibration$slots <- slots
  for (class in c("normal", "abnormal")[!is.null(calibration$groups)]) {
    calibration[[class]]$group <- slots[calibration[[class]]$member]
  }
  calibration <- admit_one_class(calibration, alpha)
  samples <- group_samples(calibration)
  sizes <- vapply(samples, function(sample) length(sample$score), 0)
  count <- if (is.null(delta)) Inf else count_guaranteed(sizes, alpha, delta)
  cuts <- lapply(samples, function(sample) {
    if (is.null(delta)) {
      list(score = matched_cut(sample, alpha)$score, size = size_at(sample, alpha, 0.05))
    } else {
      guaranteed_cut(sample, alpha, delta / max(count, 1))
    }
  })
  scores <- vapply(cuts, `[[`, 0, "score")
  scores[rank(-sizes, ties.method = "first") > count] <- Inf
  calibration$threshold <- as.double(Map(clear_of_ties, scores, samples))
  calibration[c("size", "share")] <- list(vapply(cuts, `[[`, 0, "size"), cuts[[1]]$share)
  calibration
}

# Just above `cut`, and short of the next score. Rows that tie with it then stay unflagged where a
# processor or a library rounds differently. Scores within rounding of it count as such ties.
clear_of_ties <- function(cut, sample) {
  scale <- abs(cut) + stats::sd(c(sample$score, 0))
  tied <- max(cut, sample$score[sample$score <= cut + 1e-6 * scale])
  tied + min(1e-5 * scale, (sample$score[sample$score > tied] - tied) / 2)
}

check_thresholds <- function(calibration, normal = calibration$normal) {
  alpha <- calibration$alpha
  delta <- calibration$delta %||% 0.05
  if (!any(is.finite(calibration$threshold))) {
    rows <- "The {length(normal$score)} rows in {max(units_of(normal))} units are"
    rows <- if (is.null(calibration$groups)) rows else "The largest group of {.arg by} is"
    abort_too_few(
      "need {fewest_calibration_rows(alpha, delta)} independent normal rows to calibrate.",
      paste(rows, "worth {floor(max(calibration$size, 0))}."),
      advisable_size(calibration, alpha, delta),
      alpha,
      delta,
      if (calibration$units != "cluster") unit_remedy(calibration$units)
    )
  }
}

# What dependent rows are worth changes with the level and the draw. So advice goes by the first
# higher level that they allow with room to spare.
advisable_size <- function(calibration, alpha, delta) {
  samples <- group_samples(calibration)
  size <- max(calibration$size, 0)
  if (is_simple(calibration$normal) || length(samples) == 0) {
    return(size)
  }
  best <- samples[[which.max(calibration$size)]]
  allows <- function(level) {
    worth <- size_at(best, level, delta / length(samples)) / undersampling(best, level)
    0.6 * worth >= fewest_calibration_rows(level, delta / length(samples))
  }
  level <- Find(allows, Filter(function(level) level < 0.99, alpha * 1.25^(1:60)))
  if (is.null(level)) 0 else log(delta) / log1p(-level)
}

has_guarantee <- function(calibration) {
  calibration$origin != "training"
}

is_exact <- function(calibration) {
  !is_tracked(calibration) &&
    all(vapply(group_samples(calibration)[is.finite(calibration$threshold)], is_simple, NA))
}

calibration_count <- function(calibration) {
  length(calibration$normal$score) * has_guarantee(calibration)
}

# Scores less the threshold of their `group`. Rows above 0 are flagged, so in a group with no
# threshold they stop at 0.
margins <- function(calibration, scored) {
  thresholds <- calibration$threshold
  if (is.null(calibration$groups)) {
    return(scored$score - thresholds)
  }
  capped <- pmin(scored$score - max(thresholds[is.finite(thresholds)]), 0)
  ifelse(has_threshold(calibration, scored$group), scored$score - thresholds[scored$group], capped)
}

# Within each row's group. The new row counts as one of the effective rows.
p_values <- function(calibration, scored) {
  p <- rep(1, length(scored$score))
  samples <- group_samples(calibration)
  drifted <- has_drifted(calibration) & is.finite(calibration$threshold)
  for (group in intersect(scored$group %||% 1, seq_along(samples))) {
    rows <- if (is.null(scored$group)) seq_along(p) else which(scored$group == group)
    # After a drift, the calibration rows are taken to have moved with the tracked threshold.
    moved <- if (drifted[group]) {
      calibration$threshold[group] - matched_cut(samples[[group]], calibration$alpha)$score
    }
    scores <- scored$score[rows] - (moved %||% 0)
    p[rows] <- sample_p_values(samples[[group]], scores, calibration$size[group])
  }
  p
}

# The share of its own normal rows that it flags.
flagged_share <- function(calibration) {
  sample_mean(margins(calibration, calibration$normal) > 0, calibration$normal)
}

# The false-alarm rate that the thresholds give on average.
expected_type1 <- function(calibration) {
  if (is_tracked(calibration)) {
    return(calibration$alpha)
  }
  # The highest scores depend on each other less than those that the effective size is about.
  n <- sqrt(length(calibration$normal$score) * sum(calibration$size))
  count <- sum(is.finite(calibration$threshold))
  (flagged_share(calibration) * n + count) / (n + count)
}

# The `chosen` rows of a table of rows with their scores, and the labels that training lacked.
score_table <- function(fit, rows, chosen) {
  table <- slice_rows(rows$table[setdiff(names(rows$table), "hash")], chosen)
  scored <- score_rows(fit, rows$frames[[1]], table$row, rows$args[1])
  table$blend <- scored$blend
  table$unusual <- scored$unusual
  list(table = table, labels = lapply(scored$unseen, label_hashes))
}

calibrate_on <- function(fit, scored, rows, origin, alpha, delta) {
  calibration <- new_calibration(scored$table, origin, rows$units$kind, rows$groups, scored$labels)
  calibration$part <- fit$report$one_class$part
  own <- if (is.null(delta)) find_method(fit$report$method)$threshold
  set_thresholds(calibration, alpha, delta, own)
}
