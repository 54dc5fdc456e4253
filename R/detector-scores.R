# The one path by which a detector scores rows.

cells_per_piece <- 2^21

# The `blend`'s scores of some rows, how `unusual` they are, and the labels that training lacked.
# It works piece by piece, so that memory does not grow with the rows.
score_rows <- function(fit, data, rows, arg, threads = fit$threads) {
  columns <- predictor_names(fit$schema)
  data <- select_columns(data, columns, arg, schema_width(fit$schema))
  program <- fit$loaded$program %||% assign("program", load_program(fit), fit$loaded)
  piece_rows <- min(max(1024, cells_per_piece %/% length(columns)), 2^18)
  scored <- lapply(rlang::set_names(program$outputs), function(output) numeric(length(rows)))
  all_rows <- seq_len(nrow(data))
  unseen <- list()
  for (piece in seq_len(ceiling(length(rows) / piece_rows))) {
    # R would otherwise let spent pieces pile up in proportion to the size of the data.
    if (piece %% 4 == 0) {
      gc(full = FALSE)
    }
    at <- seq.int((piece - 1) * piece_rows + 1, min(piece * piece_rows, length(rows)))
    frame <- if (identical(rows[at], all_rows)) data else slice_rows(data, rows[at])
    if (is_matrix(frame)) {
      frame <- as_frame(frame, arg)
    }
    made <- program$run(frame, arg, threads)
    for (output in names(scored)) {
      scored[[output]][at] <- made[[output]]
    }
    for (name in names(made$unseen)) {
      unseen[[name]] <- union(unseen[[name]], made$unseen[[name]])
    }
  }
  if (!is.finite(sum(scored$blend))) {
    abort_tlnp(
      "core",
      "{sum(!is.finite(scored$blend))} row{?s} of {.arg {arg}} got a score that is not finite.",
      i = "Look for extreme values, and leave the predictors scaled."
    )
  }
  c(scored, list(unseen = unseen))
}

# The scores of each row, and its `group` if the detector has groups.
score_new_data <- function(fit, new_data, threads = fit$threads) {
  check_table(new_data, "new_data")
  scored <- score_rows(fit, new_data, seq_len(nrow(new_data)), "new_data", threads)
  if (length(scored$unseen) > 0) {
    warn_unseen(scored$unseen, fit$calibration$labels)
  }
  scored$group <- new_groups(fit, new_data)
  with_scores(scored, fit$calibration)
}

# `known` has the hashes of the labels that the calibration rows had.
warn_unseen <- function(unseen, known) {
  strangers <- function(labels, known) labels[!label_hashes(labels) %in% known]
  unseen <- Map(strangers, unseen, as.list(known)[names(unseen)])
  unseen <- lapply(unseen[lengths(unseen) > 0], utils::head, 10)
  if (length(unseen) > 0) {
    lines <- sprintf("{.val {names(unseen)[%1$d]}}: {.val {unseen[[%1$d]]}}", seq_along(unseen))
    warn_tlnp(
      "unseen_labels",
      "Some labels were not seen in training. They are scored as a rare label, or in an ordered
       factor as missing.",
      stats::setNames(lines, rep("*", length(lines)))
    )
  }
}
