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
  verdict <- if (together$verdict == "cannot tell") {
    sprintf(
      "whether %s helped, %s rows cannot tell.",
      who,
      count_text(fit$report$trained$target$abnormal)
    )
  } else {
    paste0(who, " ", together$verdict, ".")
  }
  sprintf(
    "%s: weight %s. %s",
    if (one) quoted(x$sources$source) else paste("All", count_text(nrow(x$sources)), "together"),
    percent(round(together$weight, 2)),
    if (is.na(together$gain)) {
      paste("Whether", who, "helped was not estimated.")
    } else {
      sprintf(
        "The gain is %s points of abnormal rows caught %s: %s",
        points_text(together$gain),
        gain_text(together),
        verdict
      )
    }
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
    if (nrow(rest) > 0) {
      sprintf(text, count_text(nrow(rest)), 100 * sum(rest$weight))
    }
  }
  lines <- c(
    rest_line(
      utils::tail(told, -most_sources_printed),
      "And %s more, with %.0f%% of the weight: see $sources."
    ),
    rest_line(
      slice_rows(sources, unclear),
      "Of %s alone, with %.0f%% of the weight, the rows cannot tell: see $sources."
    )
  )
  write_paragraphs(as.character(lines), 2)
}

write_verdicts <- function(shown, level) {
  column <- function(title, values, justify = "right") format(c(title, values), justify = justify)
  columns <- list(
    column("Source", quoted(shown$source), "left"),
    column("Abnormal", count_text(shown$abnormal)),
    column("Weight", sprintf("%.0f%%", 100 * shown$weight))
  )
  if (!anyNA(shown$gain)) {
    columns <- c(
      columns,
      list(
        column("Gain alone", points_text(shown$gain)),
        column(paste(percent(level), "at once"), gain_text(shown), "left"),
        c("Verdict", shown$verdict)
      )
    )
  }
  writeLines(c("", paste0("  ", do.call(paste, c(columns, sep = "  ")))))
}
