# A tracked detector in plain words.

tracking_lines <- function(calibration) {
  tracked <- calibration$tracked
  normal <- Reduce(
    `+`,
    Map(function(n, chance) n[c(1, 4)] + chance * n[c(3, 6)], tracked$counts, tracked$chances)
  )
  unknown <- sum(Reduce(`+`, tracked$counts)[cell_outcomes == 2])
  paste(
    sprintf(
      "Tracked: the threshold follows the normal rows, so their long-run false-alarm rate goes to
       %s. So far it flagged %s of %s%s.",
      percent(calibration$alpha),
      percent(normal[2] / sum(normal)),
      count_text(round(sum(normal))),
      if (unknown > 0) {
        sprintf(", as estimated with %s rows of no outcome", count_text(unknown))
      } else {
        ""
      }
    ),
    "There is no guarantee for a fixed threshold."
  )
}

# Missed cases seldom get an outcome, so their count tells only if all rows have one.
tracked_miss_lines <- function(tracked) {
  counts <- Reduce(`+`, tracked$counts)
  paste(
    "The fit's estimate does not hold after drift. While tracked, it",
    if (counts[3] == 0) {
      sprintf(
        "missed %s of %s confirmed abnormal rows.",
        count_text(counts[2]),
        count_text(counts[2] + counts[5])
      )
    } else {
      sprintf(
        "caught %s confirmed abnormal rows. How many it missed is not known, as %s unflagged rows
         have no outcome.",
        count_text(counts[5]),
        count_text(counts[3])
      )
    }
  )
}
