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

# The lines as one text, with the values of their `{}` expressions. Users' text stays text.
phrase <- function(..., env = parent.frame()) {
  cli::format_inline(paste(c(...), collapse = " "), .envir = env)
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
  if (nrow(fit$report$given) > 0) {
    write_paragraphs(phrase(
      "The {cli::qty(nrow(fit$report$given))}source{?s} carr{?ies/y}",
      "{percent(round(sum(fit$report$own$source_weights), 2))} of the weight on abnormal rows."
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
    phrase(
      "A one-class score also flags rows far from the normal ones, whatever the labels say.",
      if (!is.null(shares)) {
        "It was given {percent(signif(shares[['part']], 2))} of alpha, and alone flags
         {percent(signif(shares[['flagged']], 2))} of normal rows."
      }
    )
  }
}

headline <- function(fit, outcome = fit$outcome) {
  phrase(
    "A detector of {outcome$name} = {quoted(outcome$abnormal)} (normal:",
    "{quoted(setdiff(outcome$levels, outcome$abnormal))}), by the method",
    "{quoted(fit$report$method)}."
  )
}

guarantee_lines <- function(fit) {
  calibration <- fit$calibration
  if (is_tracked(calibration)) {
    return(tracking_lines(calibration))
  }
  if (!has_guarantee(calibration)) {
    return(phrase(
      "No guarantee (delta = NULL): it flags {percent(flagged_share(calibration))} of its own",
      "normal training rows, aiming at {percent(calibration$alpha)}. The false-alarm rate on new",
      "rows may be higher."
    ))
  }
  guarantee <- phrase(
    if (is_exact(calibration)) "Guarantee (exact):" else "Guarantee (approximate):",
    "with probability {format(100 * (1 - calibration$delta), digits = 12)}%, it flags at most",
    "{percent(calibration$alpha)} of normal rows",
    if (!is.null(calibration$groups)) {
      "in each of {count_text(sum(is.finite(calibration$threshold)))} groups of
       {toString(names(calibration$groups))} at once"
    },
    "(expect about {percent(signif(expected_type1(calibration), 2))})."
  )
  groups <- phrase(
    if (length(sharing_members(calibration)) > 0) "The small groups share a threshold, as one.",
    "Rows of a group with no threshold, or of an unseen one, are never flagged."
  )
  c(
    paste(guarantee, assumption_text(calibration)),
    subject_line(fit),
    if (!is.null(calibration$groups)) groups
  )
}

unit_nouns <- c(
  cluster = "clusters",
  values = "subjects, as a column shows them",
  time = "blocks of time",
  neighbours = "runs of alike rows",
  copies = "sets of copies"
)

assumption_text <- function(calibration, normal = calibration$normal) {
  units <- "their {count_text(max(normal$unit))} units ({unit_nouns[[calibration$units]]})"
  phrase(
    "This assumes that new normal rows are like the {count_text(length(normal$score))}",
    if (!is.null(normal$weight)) "weighted",
    if (calibration$origin == "folds") "rows that its folds held out," else "calibration rows,",
    paste("and that", if (is.null(normal$unit)) "rows" else units, "are independent."),
    if (!is_exact(calibration)) {
      "They are worth about {count_text(sum(calibration$size))} independent rows, and p-values are
       approximate too."
    }
  )
}

# Whom the guarantee is for, where that is not plain.
subject_line <- function(fit) {
  units <- fit$units
  crossed <- !is.null(units$clock) && !is.null(fit$calibration$normal$block)
  if (length(units$same) > 0) {
    same <- toString(quoted(units$same))
    sprintf(
      "It is for further rows with the same few values of %s, and says nothing of new ones.",
      same
    )
  } else if (crossed && !all(units$subject %in% predictor_names(fit$schema))) {
    sprintf("It is for new values of %s at new times.", toString(quoted(units$subject)))
  }
}

row_lines <- function(fit) {
  totals <- colSums(fit$report$trained$sources[c("normal", "abnormal")])
  unused <- sum(fit$report$given$normal, fit$report$given$abnormal) - sum(totals)
  rows <- function(n) sprintf("%s normal and %s abnormal", count_text(n[[1]]), count_text(n[[2]]))
  sources <- if (sum(totals) == 0) "with no source" else paste("and", rows(totals), "source rows")
  c(
    sprintf("Trained on %s target rows, %s.", rows(fit$report$trained$target), sources),
    if (unused > 0) sprintf("The other %s source rows did not train.", count_text(unused)),
    keeper_text(fit$report$keepers)
  )
}

column_lines <- function(fit) {
  counts <- count_text(fit$report$features)
  shown <- utils::head(fit$report$ignored, 20)
  more <- length(fit$report$ignored) - length(shown)
  c(
    sprintf("Predictors: %s numeric and %s categorical,", counts[1], counts[2]) |>
      paste(
        "encoded as",
        counts[3],
        "columns.",
        sub("^0$", "None", counts[4]),
        "with missing numbers."
      ),
    if (length(fit$report$giveaways) > 0) giveaway_text(fit$report$giveaways),
    sprintf("Ignored %s: %s.", quoted(as.character(names(shown))), shown),
    if (more > 0) sprintf("Ignored %s more: see $ignored.", count_text(more))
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
    fresh <- fit$calibration$origin == "fresh"
    return(phrase(
      "The miss rate could not be estimated: that needs {fewest_rows_to_estimate} abnormal",
      if (fresh) {
        "target rows among the rows that recalibrated,"
      } else {
        "target rows that can be held out,"
      },
      "and there are {rows}."
    ))
  }
  c(
    phrase(
      "It should miss {interval_text(x$miss_rate, x$level)} of abnormal rows, judging by",
      "{count_text(rows)} held-out",
      if (units < rows) "ones in {count_text(units)} units." else "ones."
    ),
    if (has_guarantee(fit$calibration) && x$miss_rate[[1]] - x$miss_rate_at_alpha >= 0.05) {
      phrase(
        "The guarantee has a price: at a false-alarm rate of exactly",
        "{percent(fit$calibration$alpha)}, it would miss about",
        "{percent(round(x$miss_rate_at_alpha, 2))}. More independent normal rows, or a higher",
        "delta, narrow the gap."
      )
    },
    if (nrow(x$sources) > 0 && !is.na(x$miss_rate_without_source[1])) {
      sprintf("With no source: %s.", interval_text(x$miss_rate_without_source, x$level))
    },
    find_method(fit$report$method)$miss_caveat
  )
}
