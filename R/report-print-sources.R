# What the sources contributed, in words and as a table.

most_sources_printed <- 10

points_text <- function(gain) {
  sprintf("%+.0f", round(100 * gain) + 0)
}

gain_text <- function(table) {
  sprintf("(%s to %s)", points_text(table$gain_lower), points_text(table$gain_upper))
}

source_lines <- function(x, fit) {
  together <- x$together
  if (nrow(together) == 0) {
    return(character())
  }
  one <- nrow(x$sources) == 1
  who <- if (one) "it" else "they"
  told <- if (is.na(together$gain)) {
    "Whether {who} helped was not estimated."
  } else if (together$verdict == "cannot tell") {
    "whether {who} helped, {count_text(fit$report$trained$target$abnormal)} rows cannot tell."
  } else {
    paste0(who, " {together$verdict}.")
  }
  gain <- "The gain is {points_text(together$gain)} points of abnormal rows caught
           {gain_text(together)}:"
  phrase(
    if (one) "{quoted(x$sources$source)}:" else "All {count_text(nrow(x$sources))} together:",
    "weight {percent(round(together$weight, 2))}.",
    c(if (!is.na(together$gain)) gain, told)
  )
}

write_source_table <- function(sources, level) {
  if (nrow(sources) < 2) {
    return(invisible())
  }
  unclear <- sources$verdict == "cannot tell" & nrow(sources) > blend_constants$most_apart
  told <- slice_rows(sources, !unclear)
  if (nrow(told) > 0) {
    write_verdicts(utils::head(told, most_sources_printed), level)
  }
  rest_line <- function(rest, text) {
    sprintf(text, count_text(nrow(rest)), 100 * sum(rest$weight))[nrow(rest) > 0]
  }
  more <- utils::tail(told, -most_sources_printed)
  write_paragraphs(rest_line(more, "And %s more, with %.0f%% of the weight: see $sources."), 2)
  text <- "Of %s alone, with %.0f%% of the weight, the rows cannot tell: see $sources."
  write_paragraphs(rest_line(slice_rows(sources, unclear), text), 2)
}

write_verdicts <- function(shown, level) {
  column <- function(title, values, justify = "right") format(c(title, values), justify = justify)
  columns <- list(
    column("Source", quoted(shown$source), "left"),
    column("Abnormal", count_text(shown$abnormal)),
    column("Weight", sprintf("%.0f%%", 100 * shown$weight))
  )
  if (!anyNA(shown$gain)) {
    columns$gain <- column("Gain alone", points_text(shown$gain))
    columns$limits <- column(paste(percent(level), "at once"), gain_text(shown), "left")
    columns$verdict <- c("Verdict", shown$verdict)
  }
  writeLines(c("", paste0("  ", do.call(paste, c(columns, sep = "  ")))))
}
