# The monitor's tests. Each sets the shares of some events in each period against a reference, and
# may give a false warning with the chance `tail`.

# From the events' totals by run: their `count` in each period, and the `inflation` of its variance.
period_events <- function(totals, stream) {
  constants <- monitor_constants
  period <- rep(seq_along(stream$rows), each = constants$runs)
  rows <- tabulate(stream$run, length(period))
  count <- rowsum(totals, period)
  share <- count / stream$rows
  squares <- rowsum((totals - rows * share[period, , drop = FALSE])^2, period)
  inflation <- squares / pmax(count * (1 - share), 1e-9) * constants$runs / (constants$runs - 1)
  inflation <- replace(inflation, inflation <= constants$noticed | stream$independent, 0)
  # A period with few of an event cannot show that it comes in runs. The other events speak for it.
  telling <- pmin(count, stream$rows - count) >= 10
  usual <- rowSums(inflation * telling) / pmax(rowSums(telling), 1)
  list(
    count = unname(count),
    rows = stream$rows,
    inflation = unname(pmax(constants$margin * pmax(inflation, usual), 1))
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

# The flagged `share` of each period, its `lower` and `upper` limits, and its `change` or NA.
check_flags <- function(fit, margin, stream, tail) {
  calibration <- fit$calibration
  cells <- length(stream$rows) * monitor_constants$runs
  # Lower cuts show the rows' dependence where flags are few.
  normal_margins <- margins(calibration, calibration$normal)
  cuts <- c(0, matched_cut(new_sample(normal_margins), c(0.2, 0.5))$score)
  totals <- vapply(
    cuts,
    function(cut) tabulate(stream$run[margin[stream$arrangement] > cut], cells),
    integer(cells)
  )
  events <- period_events(totals, stream)
  events[c("count", "inflation")] <- lapply(events[c("count", "inflation")], function(x) {
    x[, 1, drop = FALSE]
  })
  share <- events$count[, 1] / stream$rows
  if (!has_guarantee(calibration)) {
    return(list(share = share, lower = NA * share, upper = NA * share, change = NA * share))
  }
  summarise <- function(sample, flagged) {
    cells <- cell_sample(sample)
    share_summary(rowsum(weights_of(sample) * flagged, cells$cell), cells)
  }
  abnormal <- held_out_abnormals(fit)
  reference <- list(
    normal = summarise(calibration$normal, normal_margins > 0),
    abnormal = summarise(abnormal, abnormal$score > min(calibration$threshold))
  )
  constants <- monitor_constants
  tails <- lapply(constants$window_parts, `*`, tail)
  compare <- function(events, tail, rising = constants$rising) {
    compare_shares(events, reference, stream$prevalence, tail, rising)[, 1]
  }
  sides <- Map(compare, lapply(constants$windows, latest_events, events = events), tails)
  # A period that has come back is not blamed for those before it.
  leaning <- compare(events, 0.4, 0.5)
  side <- leaning * (do.call(pmax, lapply(sides, `*`, leaning)) > 0)
  limit <- function(toward) {
    within <- rep(reference$normal$share, length(share))
    beyond <- rep(as.double(toward > 0), length(share))
    for (step in 1:16) {
      middle <- (within + beyond) / 2
      events$count <- cbind(middle * events$rows)
      warns <- compare(events, tails[[1]]) == toward
      beyond[warns] <- middle[warns]
      within[!warns] <- middle[!warns]
    }
    beyond
  }
  list(
    share = share,
    lower = limit(-1),
    upper = limit(1),
    change = c("flagged share fell", NA, "flagged share rose")[side + 2]
  )
}

# The events of each period with those before it, `width` in all.
latest_events <- function(events, width) {
  latest <- function(x) {
    sums <- cumsum(x)
    sums - c(numeric(width), sums)[seq_along(sums)]
  }
  rows <- latest(as.double(events$rows))
  list(
    count = cbind(latest(events$count)),
    rows = rows,
    inflation = cbind(latest(events$inflation * events$rows) / rows)
  )
}

# The `share` of each event in each period and its `side`, for values that the `summary` describes.
check_events <- function(summary, x, name, stream, tail) {
  binned <- bin_values(slice_rows(x, stream$arrangement), summary, name)
  events <- period_events(event_totals(binned, summary, stream$run), stream)
  list(
    share = events$count / events$rows,
    side = compare_shares(events, summary, stream$prevalence, tail / ncol(events$count))
  )
}

# Whether the scores' distribution changed in each period.
check_scores <- function(fit, scores, stream, tail) {
  calibration <- fit$calibration
  if (!has_guarantee(calibration)) {
    return(logical(length(stream$rows)))
  }
  classes <- list(normal = calibration$normal, abnormal = held_out_abnormals(fit))
  summary <- learn_binning(classes$normal$score, weights_of(classes$normal), "score")
  summary[names(classes)] <- lapply(classes, function(sample) {
    event_shares(bin_values(sample$score, summary, "score"), summary, sample)
  })
  sides <- check_events(summary, scores, "score", stream, tail)$side
  rowSums(sides[, event_names == "distribution", drop = FALSE] != 0) > 0
}

# What changed in each period, or NA.
check_column <- function(summary, x, name, stream, tail) {
  checked <- check_events(summary, plain_column(x), name, stream, tail)
  shows <- function(event) rowSums(checked$side[, event_names == event, drop = FALSE] != 0) > 0
  rise <- function(event) {
    checked$share[, event_names == event] - summary$normal$share[event_names == event]
  }
  moved <- shows("distribution") & !summary$is_clock
  change <- ifelse(moved, "distribution changed", NA)
  # Gaps and a stuck value move the distribution too, and then say more.
  usual_repeats <- summary$normal$share[event_names == "repeats"]
  change[moved & rise("repeats") > (1 - usual_repeats) / 2] <- "stuck"
  gaps <- shows("missing") | (moved & abs(rise("missing")) > 0.1)
  change[gaps] <- ifelse(rise("missing") > 0, "more missing", "fewer missing")[gaps]
  change
}
