# Events: what the monitor counts, and their shares in the reference.

# An event is something that a row shows or does not: for numbers, lying beyond each cut or in the
# middle half; for labels, being in each bin; then being missing, and repeating the last row's
# value.
event_names <- c(rep("distribution", 9), "missing", "repeats")

# The bins of numbers that make up each event.
number_events <- vapply(
  c(lapply(1:7, seq_len), list(9, 4:6, 10)),
  function(bins) as.double(1:10 %in% bins),
  numeric(10)
)

# A row's code is its bin, plus 10 if it repeats the row before, plus 20 if its label is rare. That
# takes the place of the ninth bin where many labels share the bins.
events_in_code <- function(binning) {
  by_bin <- if (is.null(binning$cuts)) diag(10) else number_events
  events <- cbind(rbind(by_bin, by_bin), rep(0:1, each = 10))
  if (!is.null(binning$known)) {
    events <- rbind(events, events)
    events[, 9] <- rep(0:1, each = 20)
  }
  events
}

event_shares <- function(codes, binning, sample) {
  core_event_shares(sample, codes, events_in_code(binning))
}
