# A tracked detector in plain words.

tracking_lines <- function(calibration) {
  tracked <- calibration$tracked
  normal <- Reduce(
    `+`,
    Map(function(n, chance) n[c(1, 4)] + chance * n[c(3, 6)], tracked$counts, tracked$chances)
  )
  unknown <- sum(Reduce(`+`, tracked$counts)[cell_outcomes == 2])
  estimated <- sprintf(", as estimated with %s rows of no outcome", count_text(unknown))[
    unknown > 0
  ]
  phrase(
    "Tracked: the threshold follows the normal rows, so their long-run false-alarm rate goes to",
    "{percent(calibration$alpha)}. So far it flagged {percent(normal[2] / sum(normal))} of",
    paste0(count_text(sum(normal)), estimated, ". There is no guarantee for a fixed threshold.")
  )
}

# Missed cases seldom get an outcome, so their count tells only if all rows have one.
tracked_miss_lines <- function(tracked) {
  counts <- Reduce(`+`, tracked$counts)
  phrase(
    "The fit's estimate does not hold after drift. While tracked, it",
    if (counts[3] == 0) {
      "missed {count_text(counts[2])} of {count_text(counts[2] + counts[5])} confirmed abnormal
       rows."
    } else {
      "caught {count_text(counts[5])} confirmed abnormal rows. How many it missed is not known, as
       {count_text(counts[3])} unflagged rows have no outcome."
    }
  )
}
