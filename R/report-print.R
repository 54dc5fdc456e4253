# A detector in plain words.

count_text <- function(n) {
  formatC(n, format = "f", digits = 0, big.mark = ",")
}

percent <- function(x) {
  paste0(trimws(formatC(100 * x, digits = 3, format = "fg")), "%")
}

quoted <- function(x) {
  encodeString(x, quote = "\"")
}

write_paragraphs <- function(lines, indent = 0) {
  writeLines(strwrap(lines, min(getOption("width"), 100), indent = indent, exdent = 2 * indent))
}

write_section <- function(title, lines) {
  if (length(lines) == 0) {
    return(invisible())
  }
  writeLines(c("", title))
  write_paragraphs(lines, 2)
}

#' @rdname summary.tlnp
#' @export
print.tlnp <- function(x, ...) {
  fit <- open_fit(x)
  write_paragraphs(c(headline(fit), guarantee_lines(fit), row_lines(fit)))
  sources <- fit$report$given$source
  if (length(sources) > 0) {
    used <- percent(round(sum(fit$report$own$source_weights), 2))
    write_paragraphs(paste(
      if (length(sources) == 1) "The source carries" else "The sources carry",
      used,
      "of the weight on abnormal rows."
    ))
  }
  invisible(x)
}

#' @rdname summary.tlnp
#' @export
print.summary.tlnp <- function(x, ...) {
  fit <- open_fit(x$fit)
  write_paragraphs(headline(fit))
  write_section("False alarms", guarantee_lines(fit))
  write_section("Misses", miss_lines(x, fit))
  write_section("Sources", source_lines(x, fit))
  write_source_table(x$sources, x$level)
  models <- toString(paste(x$models$model, percent(round(x$models$weight, 2))))
  write_section("Models", c(models, one_class_lines(x$one_class, fit)))
  write_section("Rows and columns", c(row_lines(fit), column_lines(fit)))
  invisible(x)
}

one_class_lines <- function(shares, fit) {
  if (!is.null(find_step(fit$program, "unusual"))) {
    paste(
      "A one-class score also flags rows far from the normal ones, whatever the labels say.",
      sprintf(
        "It was given %s of alpha, and alone flags %s of normal rows.",
        percent(signif(as.double(shares[["part"]]), 2)),
        percent(signif(as.double(shares[["flagged"]]), 2))
      )[!is.null(shares)]
    )
  }
}

headline <- function(fit) {
  outcome <- fit$outcome
  sprintf(
    "A detector of %s = %s (normal: %s), by the method %s.",
    outcome$name,
    quoted(outcome$abnormal),
    quoted(setdiff(outcome$levels, outcome$abnormal)),
    quoted(fit$report$method)
  )
}

guarantee_lines <- function(fit) {
  calibration <- fit$calibration
  if (is_tracked(calibration)) {
    return(tracking_lines(calibration))
  }
  if (!has_guarantee(calibration)) {
    return(sprintf(
      "No guarantee (delta = NULL): it flags %s of its own normal training rows, aiming at %s. The
       false-alarm rate on new rows may be higher.",
      percent(flagged_share(calibration)),
      percent(calibration$alpha)
    ))
  }
  groups <- sum(is.finite(calibration$threshold))
  c(
    paste(
      sprintf(
        "Guarantee (%s): with probability %s, it flags at most %s of normal rows%s (expect about
         %s).",
        if (is_exact(calibration)) "exact" else "approximate",
        paste0(format(100 * (1 - calibration$delta), digits = 12), "%"),
        percent(calibration$alpha),
        if (is.null(calibration$groups)) {
          ""
        } else {
          sprintf(
            " in each of %s groups of %s at once",
            count_text(groups),
            toString(names(calibration$groups))
          )
        },
        percent(signif(expected_type1(calibration), 2))
      ),
      assumption_text(calibration)
    ),
    subject_line(fit),
    if (!is.null(calibration$groups)) {
      paste(
        "The small groups share a threshold, and count as one."[
          length(sharing_members(calibration)) > 0
        ],
        "Rows of a group with no threshold, or of an unseen one, are never flagged."
      )
    }
  )
}

assumption_text <- function(calibration) {
  normal <- calibration$normal
  nouns <- c(
    cluster = "clusters",
    values = "subjects, as a column shows them",
    time = "blocks of time",
    neighbours = "runs of alike rows",
    copies = "sets of copies"
  )
  independent <- if (is.null(normal$unit)) {
    "rows"
  } else {
    sprintf("their %s units (%s)", count_text(max(normal$unit)), nouns[[calibration$units]])
  }
  paste0(
    sprintf(
      "This assumes that new normal rows are like the %s%s %s, and that %s are independent.",
      count_text(length(normal$score)),
      if (is.null(normal$weight)) "" else " weighted",
      if (calibration$origin == "folds") "rows that its folds held out" else "calibration rows",
      independent
    ),
    if (!is_exact(calibration)) {
      sprintf(
        " They are worth about %s independent rows, and p-values are approximate too.",
        count_text(round(sum(calibration$size)))
      )
    }
  )
}

# Whom the guarantee is for, where that is not plain.
subject_line <- function(fit) {
  units <- fit$units
  if (length(units$same) > 0) {
    sprintf(
      "It is for further rows with the same few values of %s, and says nothing of new ones.",
      toString(quoted(units$same))
    )
  } else if (
    length(setdiff(units$subject, predictor_names(fit$schema))) > 0 &&
      !is.null(units$clock) &&
      !is.null(fit$calibration$normal$block)
  ) {
    sprintf("It is for new values of %s at new times.", toString(quoted(units$subject)))
  }
}

row_lines <- function(fit) {
  target <- fit$report$trained$target
  totals <- colSums(fit$report$trained$sources[c("normal", "abnormal")])
  unused <- sum(fit$report$given$normal, fit$report$given$abnormal) - sum(totals)
  c(
    sprintf(
      "Trained on %s normal and %s abnormal target rows%s.",
      count_text(target$normal),
      count_text(target$abnormal),
      if (sum(totals) == 0) {
        ", with no source"
      } else {
        sprintf(
          ", and %s normal and %s abnormal source rows",
          count_text(totals[1]),
          count_text(totals[2])
        )
      }
    ),
    if (unused > 0) {
      sprintf(
        "The other %s source rows did not train.",
        count_text(unused)
      )
    },
    keeper_text(fit$report$keepers)
  )
}

column_lines <- function(fit) {
  counts <- fit$report$features
  ignored <- fit$report$ignored
  shown <- utils::head(ignored, 20)
  c(
    sprintf(
      "Predictors: %s numeric and %s categorical, encoded as %s columns. %s with missing numbers.",
      count_text(counts[["numeric"]]),
      count_text(counts[["categorical"]]),
      count_text(counts[["encoded"]]),
      if (counts[["gapped"]] > 0) count_text(counts[["gapped"]]) else "None"
    ),
    if (length(fit$report$giveaways) > 0) giveaway_text(fit$report$giveaways),
    sprintf("Ignored %s: %s.", quoted(as.character(names(shown))), shown),
    if (length(ignored) > 20) {
      sprintf("Ignored %s more: see $ignored.", count_text(length(ignored) - 20))
    }
  )
}

interval_text <- function(interval, level) {
  text <- percent(round(interval, 2))
  sprintf("%s (%s interval: %s to %s)", text[1], percent(level), text[2], text[3])
}

miss_lines <- function(x, fit) {
  if (is_tracked(fit$calibration)) {
    return(tracked_miss_lines(fit$calibration$tracked))
  }
  judged <- miss_rows(fit, fit$report$held_out$score, fit$calibration$abnormal)
  rows <- length(judged$score)
  units <- vctrs::vec_unique_count(units_of(judged))
  if (is.na(x$miss_rate[1])) {
    return(sprintf(
      "The miss rate could not be estimated: that needs %d abnormal target rows %s, and there are
       %d.",
      fewest_rows_to_estimate,
      if (fit$calibration$origin == "fresh") {
        "among the rows that recalibrated"
      } else {
        "that can be held out"
      },
      rows
    ))
  }
  c(
    sprintf(
      "It should miss %s of abnormal rows, judging by %s held-out ones%s.",
      interval_text(x$miss_rate, x$level),
      count_text(rows),
      if (units < rows) paste(" in", count_text(units), "units") else ""
    ),
    if (has_guarantee(fit$calibration) && x$miss_rate[[1]] - x$miss_rate_at_alpha >= 0.05) {
      sprintf(
        "The guarantee has a price: at a false-alarm rate of exactly %s, it would miss about %s.
         More independent normal rows, or a higher delta, narrow the gap.",
        percent(fit$calibration$alpha),
        percent(round(x$miss_rate_at_alpha, 2))
      )
    },
    if (nrow(x$sources) > 0 && !is.na(x$miss_rate_without_source[1])) {
      sprintf("With no source: %s.", interval_text(x$miss_rate_without_source, x$level))
    },
    find_method(fit$report$method)$miss_caveat
  )
}
