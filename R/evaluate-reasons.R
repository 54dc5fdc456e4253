# Why a row scores as it does: the fall in its score when a column takes its typical normal values.

row_contributions <- function(fit, frame, rows, truth) {
  columns <- predictor_names(fit$schema)
  require_columns(frame, columns, "new_data")
  explained <- slice_rows(frame, rows)
  scored <- score_new_data(fit, explained)
  scored$by_one_class <- scored$score > scored$blend | scored$blend == (scored$unusual %||% -Inf)
  scores <- vctrs::data_frame(by_one_class = scored$by_one_class, score = deciding_scores(scored))
  donors <- typical_values(fit, frame, truth)
  typed <- typed_columns(fit, explained)
  # A row is copied once for each value of each column.
  copies <- sum(vapply(donors, function(donor) length(donor$share), 0))
  per_piece <- max(1, cells_per_piece %/% (copies * length(columns)))
  falls <- lapply(split(seq_along(rows), (seq_along(rows) - 1) %/% per_piece), function(piece) {
    score_falls(fit, slice_rows(typed, piece), slice_rows(scores, piece), donors)
  })
  contribution <- c(do.call(rbind, falls))
  result <- vctrs::data_frame(
    row = rep(rows, length(columns)),
    column = rep(columns, each = length(rows)),
    value = unlist(unname(lapply(.subset(explained, columns), value_text, length(rows)))),
    contribution = contribution,
    basis = rep(c("labels", "one-class score")[scored$by_one_class + 1], length(columns))
  )
  slice_rows(result, order(rep(seq_along(rows), length(columns)), -contribution))
}

# A row that owes its score to the one-class score is explained by that alone.
deciding_scores <- function(scored) {
  replace(scored$blend, scored$by_one_class, scored$unusual[scored$by_one_class] %||% 0)
}

value_text <- function(x, rows) {
  x <- plain_column(x)
  as.character(if (is.double(x) && !is.object(x)) signif(x, 4) else x)[seq_len(rows)]
}

# For each column, its typical `values` and the `share` of each, or NULL.
typical_values <- function(fit, frame, truth) {
  delayedAssign("normal", evenly(normal_rows(fit, frame, truth), 8))
  lapply(rlang::set_names(predictor_names(fit$schema)), function(name) {
    summary <- fit$reference$columns[[name]]
    if (length(summary$typical) > 0) {
      empty <- kind_empties[[schema_rows(fit$schema, name)$kind]]
      list(values = `attributes<-`(summary$typical, attributes(empty)), share = summary$share)
    } else if (length(normal) > 0) {
      values <- typed_columns(fit, slice_rows(frame, normal))[[name]]
      list(values = values, share = rep(1 / length(normal), length(normal)))
    }
  })
}

typed_columns <- function(fit, frame) {
  convert_columns(schema_rows(fit$schema, predictor_names(fit$schema)), frame, "new_data", as_kind)
}

normal_rows <- function(fit, frame, truth) {
  if (!is.null(truth) || has_outcome(fit, frame)) {
    return(which(!read_truth(fit, frame, truth)))
  }
  which(margins(fit$calibration, suppressWarnings(score_new_data(fit, frame))) <= 0)
}

# A row for each row of the frame, and a column for each of its columns. All copies are scored in
# one call, but for those whose value would not change.
score_falls <- function(fit, frame, scores, donors) {
  n <- nrow(frame)
  swaps <- Map(swap_values, frame, donors)
  row <- unlist(lapply(swaps, `[[`, "row"), use.names = FALSE)
  column <- rep(seq_along(swaps), vapply(swaps, function(swap) length(swap$row), 0))
  places <- split(seq_along(row), factor(column, seq_along(swaps)))
  copies <- Map(function(swap, at) take(swap$pool, replace(row, at, n + swap$value)), swaps, places)
  copies <- vctrs::new_data_frame(copies, length(row))
  swapped <- score_rows(fit, copies, seq_along(row), "new_data")
  swapped$by_one_class <- scores$by_one_class[row]
  shares <- unlist(
    Map(function(donor, swap) donor$share[swap$value], donors, swaps),
    use.names = FALSE
  )
  cells <- n * length(swaps)
  falls <- rowsum(
    c(numeric(cells), shares * (scores$score[row] - deciding_scores(swapped))),
    c(seq_len(cells), row + n * (column - 1))
  )
  matrix(falls, n) * rep(ifelse(vapply(donors, is.null, NA), NA, 1), each = n)
}

# Each `row` of a column with each typical `value` that differs from its own, and the `pool` of the
# column followed by those values.
swap_values <- function(x, donor) {
  n <- NROW(x)
  row <- rep(seq_len(n), length(donor$share))
  value <- rep(seq_along(donor$share), each = n)
  pool <- if (is.object(x) || is.array(x)) vctrs::vec_c(x, donor$values) else c(x, donor$values)
  differs <- !vctrs::vec_equal(take(pool, row), take(pool, n + value), na_equal = TRUE)
  list(row = row[differs], value = value[differs], pool = pool)
}

# slice_rows(), without its checks where a plain vector needs none.
take <- function(x, rows) {
  if (is.null(attributes(x))) x[rows] else slice_rows(x, rows)
}
