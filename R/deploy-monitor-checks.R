# What the monitor watches: events of the flags, the scores and each column. A watch has the `codes`
# of the stream's rows, which events are `in_code`, and a table of the `events` for the core.
# `chance` is that of a false warning.

new_watch <- function(codes, in_code, reference, stream, rise, fall, ..., of_scores = TRUE) {
  normal <- reference$normal
  if (stream$renewed) {
    # What the reference all but never shows may be one subject's, in each of its rows.
    rare <- pmin(normal$share, 1 - normal$share) * normal$size < 10 * stream$unit_rows
    normal$inflation[rare] <- pmax(normal$inflation[rare], stream$unit_rows)
  }
  abnormal <- reference$abnormal %||% list(share = NaN, size = 1, inflation = 1)
  events <- list(
    normal = normal$share,
    normal_size = normal$size / normal$inflation,
    abnormal = abnormal$share,
    abnormal_size = abnormal$size / abnormal$inflation,
    inflation = normal$inflation,
    rise = rise,
    fall = fall,
    is_level = TRUE,
    least = 0
  )
  events[...names()] <- list(...)
  of_levels <- normal$level_freedom %||% normal$freedom
  events$freedom <- ifelse(events$is_level, of_levels, normal$freedom)
  list(
    codes = as.raw(codes[stream$arrangement] - 1L),
    in_code = in_code,
    events = lapply(events, rep_len, ncol(in_code)),
    # Where the prevalence is not given, the earlier rows show it. More cases are no column's fault.
    earlier_part = if (of_scores && !is.null(stream$slack)) 0.8 else 0,
    slack = stream$slack %||% 0
  )
}

# Abnormal rows that the detector did not train on, as scores before the threshold.
held_out_abnormals <- function(fit) {
  if (fit$calibration$origin == "fresh") {
    fit$calibration$abnormal
  } else {
    new_sample(fit$rows$abnormal_scores)
  }
}

# The flags, and two lower cuts that only show the rows' dependence where flags are few.
watch_flags <- function(fit, margin, stream, chance) {
  calibration <- fit$calibration
  normal_margins <- margins(calibration, calibration$normal)
  cuts <- c(0, pmin(matched_cut(new_sample(normal_margins), c(0.2, 0.5))$score, 0))
  codes_of <- function(margin) 1L + rowSums(outer(margin, cuts, `>`))
  in_code <- outer(0:3, 3:1, `>=`) + 0
  abnormal <- held_out_abnormals(fit)
  caught <- abnormal$score > min(calibration$threshold)
  reference <- list(
    normal = core_event_shares(calibration$normal, codes_of(normal_margins), in_code),
    abnormal = core_event_shares(abnormal, 1 + caught, cbind(0:1))
  )
  # The few highest rows may not show how they come together.
  reference$normal$inflation[1] <- max(reference$normal$inflation[1:2] / c(1, 1.5))
  chance <- c(chance, 0, 0)
  # A dead sensor's fall is plain, and shows in its column too.
  new_watch(codes_of(margin), in_code, reference, stream, 0.85 * chance, 0.15 * chance)
}

watch_scores <- function(fit, scores, stream, chance) {
  classes <- list(normal = fit$calibration$normal, abnormal = held_out_abnormals(fit))
  classes <- lapply(classes, blend_sample)
  summary <- learn_binning(classes$normal$score, weights_of(classes$normal))
  summary[names(classes)] <- lapply(classes, function(sample) {
    event_shares(code_values(sample$score, NULL, summary), summary, sample)
  })
  each <- chance * (event_names == "distribution") / 18
  codes <- code_values(scores, NULL, summary)
  new_watch(codes, events_in_code(summary), summary, stream, each, each)
}

watch_column <- function(summary, x, stream, chance) {
  # Values that often repeat, or that a subject keeps, show in the distribution if they stick.
  sticks <- summary$normal$share[event_names == "repeats"] < 0.5 && !stream$renewed
  moves <- !summary$is_clock
  parts <- c(distribution = moves / 36, missing = 1 / 8, repeats = (moves && sticks) / 4)
  each <- chance * unname(parts[event_names])
  new_watch(
    code_values(x, x[stream$previous], summary),
    events_in_code(summary),
    summary,
    stream,
    rise = each,
    fall = each * (event_names != "repeats"),
    is_level = event_names == "distribution",
    least = 0.9 * (event_names == "repeats"),
    of_scores = FALSE
  )
}

# Whether one of these events has a warning on these `sides`, in each period.
warns_of <- function(found, event, sides = c(-1, 1)) {
  side <- matrix(found$side %in% sides, ncol = length(event_names))
  rowSums(side[, event_names == event, drop = FALSE]) > 0
}

# What changed in each period, or NA.
column_change <- function(found, summary) {
  usual <- function(event) summary$normal$share[event_names == event]
  shares <- matrix(found$share, ncol = length(event_names))
  rise <- function(event) shares[, event_names == event] - usual(event)
  # A sorted column repeats too, but fills many bins.
  one_bin <- rowSums(abs(shares[, event_names == "distribution", drop = FALSE] - 0.5) < 0.4) == 0
  moved <- warns_of(found, "distribution")
  change <- ifelse(moved, "distribution changed", NA)
  # Gaps and a stuck value move the distribution too, and then say more.
  change[
    warns_of(found, "repeats") | moved & one_bin & rise("repeats") > (1 - usual("repeats")) / 2
  ] <- "stuck"
  change[warns_of(found, "missing", 1) | moved & rise("missing") > 0.1] <- "more missing"
  change[warns_of(found, "missing", -1) | moved & rise("missing") < -0.1] <- "fewer missing"
  change
}
