# Subjects: rows that belong together because they have the same value in a column.

# Returns each row's subject as its `id`, or NA. `columns` are the ones that tell it, `kind` says
# whether they were named or noticed, and `renewal` is how far the guarantee is for new subjects.
named_subjects <- function(rows, known) {
  keys <- rows$keys
  columns <- keys$cluster %||% known$subject
  if (!is.character(columns) || !all(columns %in% names(rows$frames[[1]]))) {
    return(NULL)
  }
  target <- rows$table$domain == 0
  if (is.null(keys$cluster)) {
    id <- subject_ids(rows, columns)
    return(list(id = id, columns = columns, kind = "values", renewal = known$renewal))
  }
  id <- cluster_ids(rows, columns)
  check_key_complete("cluster", columns, rows$args[1], is.na(id[target]))
  count <- stats::median(tapply(id[target], rows$table$group[target], vctrs::vec_unique_count))
  # A few machines are followed through time, and many patients stand for others. In between, the
  # differences among them count in part.
  renewal <- if (!is.null(keys$by) && count == 1) {
    0
  } else if (is.null(keys$time)) {
    1
  } else if (identical(columns, known$subject)) {
    known$renewal
  } else {
    min(max(count / 10 - 1, 0), 1)
  }
  list(id = id, columns = columns, kind = "cluster", renewal = renewal)
}

cluster_ids <- function(rows, columns) {
  labels <- from_frames(rows, function(frame, arg) {
    frame[setdiff(columns, names(frame))] <- list(rep(NA, nrow(frame)))
    vctrs::new_data_frame(Map(cluster_labels, frame[columns], columns, arg))
  })
  replace(as.integer(vctrs::vec_group_id(labels)), !vctrs::vec_detect_complete(labels), NA)
}

cluster_labels <- function(x, name, arg) {
  # Doubles would round long identifiers.
  as_labels(if (inherits(x, "integer64")) x else single_column(x, name, arg))
}

# A value that very many rows have, such as a code for "unknown", is nobody's.
subject_ids <- function(rows, column) {
  id <- cluster_ids(rows, column)
  target <- which(rows$table$domain == 0)
  counts <- tabulate(id[target], max(id, 0, na.rm = TRUE))
  replace(id, which(counts[id] > max(length(target) / 10, 100)), NA)
}
