# The table of rows for data that a fit did not see.

# `abnormal` has the class of each row of `new_data`, or NA to leave it out.
read_new_rows <- function(fit, new_data, abnormal, given) {
  needed <- union(predictor_names(fit$schema), fit$fingerprints$columns)
  require_columns(new_data, needed, "new_data", schema_width(fit$schema))
  keyed <- read_keys(as_frame(new_data, "new_data"), given, fit$keys)
  keyed$data[keyed$keys$by] <- by_columns(fit$schema, keyed$data, as.character(keyed$keys$by))
  compared <- fit$fingerprints$columns %||% telling_columns(keyed$data, needed)
  rows <- frame_rows(keyed$data, "new_data", keyed$keys, compared, abnormal)
  if (nrow(rows$table) == 0) {
    abort_tlnp("argument", "{.arg new_data} has no rows with an outcome and a weight. Give some.")
  }
  describe_rows(rows, threads = fit$threads, known = fit$units)
}

# Whether some of these rows of `new_data` trained the detector.
has_trained_on <- function(fit, new_data, rows) {
  columns <- fit$fingerprints$columns
  hash <- if (is.null(columns)) {
    hash_scores(score_rows(fit, new_data, rows, "new_data")$blend)
  } else {
    slice_rows(hash_rows(as_frame(new_data, "new_data"), columns, fit$fingerprints$steps), rows)
  }
  holds_training_rows(fit$fingerprints, hash)
}

read_test_rows <- function(fit, new_data, truth, given) {
  abnormal <- read_truth(fit, check_table(new_data, "new_data"), truth)
  read_new_rows(fit, new_data, abnormal, given)
}

# The test rows' table, with the `score` of each above its threshold.
score_test_rows <- function(fit, new_data, rows) {
  table <- rows$table
  table$score <- margins(fit$calibration, score_new_data(fit, new_data))[table$row]
  if (has_trained_on(fit, new_data, table$row)) {
    warn_tlnp(
      "overlap",
      "Some rows of {.arg new_data} trained the detector, so its errors look too low.",
      i = "Test on rows that were kept out of the fit."
    )
  }
  table
}

# A sample of each class.
by_class <- function(table, both = TRUE) {
  if (both && length(unique(table$abnormal)) < 2) {
    abort_tlnp("outcome", "{.arg new_data} must hold both normal and abnormal rows.")
  }
  list(normal = sample_of(table, !table$abnormal), abnormal = sample_of(table, table$abnormal))
}
