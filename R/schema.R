# The schema: the one record of what some columns hold. It is a table with a row for each.
#   name    The column's name.
#   value   What a program calls its numbers.
#   role    "predictor", if the program reads it; "ignored", if it might have; or "other".
#   kind    "number", "time", "duration", "category", "ordered", or "other".
#   empty   The column with no rows. Only terms and recipes need more of its class than its kind.
#   labels  The labels that it may keep, and last the gap.
#   rare    Hashes of its other labels. In an ordered factor, they are named by their stand-ins.

# The columns that are `read_in_r` keep their class. All labels are kept until learn_labels().
new_schema <- function(columns, prefix, read_in_r = character(), role = "predictor") {
  types <- unname(Map(column_type, columns, names(columns) %in% read_in_r))
  vctrs::data_frame(
    name = as_text(as.character(names(columns))),
    value = paste(prefix, names(columns), recycle0 = TRUE),
    role = role,
    kind = vapply(types, `[[`, "", "kind"),
    empty = lapply(types, `[[`, "empty"),
    labels = lapply(types, `[[`, "labels"),
    rare = list(NULL)
  )
}

column_type <- function(x, keeps_class) {
  plain <- plain_column(
    if (!keeps_class && identical(dim(x)[-1], 1L) && is.matrix(x)) x[, 1] else x
  )
  kind <- if (!is_summarised(plain)) {
    "other"
  } else if (is_time_text(plain)) {
    "time"
  } else {
    column_kind(plain)
  }
  if (!keeps_class && (kind == "number" || (kind == "time" && is.character(plain)))) {
    return(list(kind = kind, empty = kind_empties[[kind]]))
  }
  empty <- slice_rows(if (inherits(x, "haven_labelled") && keeps_class) x else plain, integer())
  if (inherits(empty, "POSIXct") && !nzchar(c(attr(empty, "tzone"), "")[1])) {
    attr(empty, "tzone") <- suppressWarnings(Sys.timezone())
  }
  if (!has_labels(kind)) {
    return(list(kind = kind, empty = empty))
  }
  if (is.factor(empty)) {
    attr(empty, "levels") <- if (keeps_class) as_text(levels(empty)) else character()
  }
  labels <- with_gap(distinct_labels(if (kind == "ordered") levels(plain) else plain), plain)
  list(kind = kind, empty = if (keeps_class) empty else character(), labels = labels)
}

# Terms and recipes get a gap as training spelt it.
with_gap <- function(labels, x) {
  gaps <- is.na(label_identity(labels))
  c(labels[!gaps], c(if (!anyNA(x)) labels[gaps], NA)[1])
}

has_labels <- function(kind) {
  kind %in% c("category", "ordered")
}

# The schema with only those labels of the training `columns` that enough `holders` have, or that
# are `written` in a formula.
learn_labels <- function(schema, columns, holders, written = NULL) {
  for (j in which(has_labels(schema$kind) & schema$name %in% names(columns))) {
    x <- columns[[schema$name[j]]]
    is_ordered <- schema$kind[j] == "ordered"
    labels <- if (is_ordered) schema$labels[[j]] else distinct_labels(x)
    labels <- if (is_ordered) labels else labels[order(label_identity(labels), method = "radix")]
    kept <- count_holders(match_labels(x, labels), length(labels), holders) >= fewest_holders
    kept <- kept | is.na(label_identity(labels)) | labels %in% written
    schema$rare[[j]] <- label_hashes(labels[!kept])
    if (is_ordered) {
      names(schema$rare[[j]]) <- labels[!kept] <- sprintf("(level %d)", which(!kept))
    }
    schema$labels[[j]] <- with_gap(labels[kept | is_ordered], x)
    if (is.factor(schema$empty[[j]])) {
      known <- setdiff(schema$labels[[j]], NA)
      attr(schema$empty[[j]], "levels") <- union(
        intersect(if (!is_ordered) levels(x), known),
        known
      )
    }
  }
  schema
}

# Its place among the type's labels, or NA.
label_positions <- function(x, type) {
  positions <- match_labels(x, type$labels)
  if (!is.null(names(type$rare)) && anyNA(positions)) {
    hidden <- match(label_hashes(as_labels(x[is.na(positions)])), type$rare)
    positions[is.na(positions)] <- match(names(type$rare), type$labels)[hidden]
  }
  positions
}

# The frame with its factors as the schema now has them.
retype_labels <- function(schema, frame) {
  factors <- slice_rows(schema, schema$role == "predictor" & vapply(schema$empty, is.factor, NA))
  replace(frame, factors$name, convert_columns(factors, frame, "data"))
}

schema_rows <- function(schema, names) {
  slice_rows(schema, match(names, schema$name))
}

predictor_names <- function(schema) {
  schema$name[schema$role == "predictor"]
}

# The columns that an unnamed matrix must have.
schema_width <- function(schema) {
  sum(schema$role != "other")
}

type_at <- function(schema, j) {
  lapply(schema, `[[`, j)
}

# The schema's columns of a frame, each converted by `convert`, a function of it and its type.
convert_columns <- function(schema, frame, arg, convert = as_type) {
  columns <- .subset(frame, schema$name)
  plain <- schema$kind == "number" & core_are_plain_numbers(columns)
  if (identical(convert, as_type)) {
    plain <- plain & vapply(schema$empty, identical, NA, double())
  }
  columns[plain] <- lapply(columns[plain], as.double)
  for (j in which(!plain)) {
    columns[[j]] <- convert(columns[[j]], type_at(schema, j), arg)
  }
  vctrs::new_data_frame(columns, n = .row_names_info(frame, 2L))
}


# What a program reads: the `values`, which are numbers, seconds or the positions of labels, and by
# column the labels that training did not have. Any other label has the position after the last.
read_values <- function(schema, frame, arg) {
  values <- .subset(frame, schema$name)
  plain <- schema$kind == "number" & core_are_plain_numbers(values)
  values[plain] <- lapply(values[plain], as.double)
  unseen <- list()
  for (j in which(!plain)) {
    x <- values[[j]]
    if (!has_labels(schema$kind[j])) {
      values[[j]] <- as.double(unclass(as_kind(x, type_at(schema, j), arg)))
      next
    }
    positions <- match_spelling(x, schema$labels[[j]])
    if (anyNA(positions)) {
      positions <- label_positions(single_column(x, schema$name[j], arg), type_at(schema, j))
      others <- setdiff(as_labels(x[is.na(positions)], identity), NA)
      unseen[[schema$name[j]]] <- others[!label_hashes(others) %in% schema$rare[[j]]]
      positions[is.na(positions)] <- length(schema$labels[[j]]) + 1
    }
    values[[j]] <- as.double(positions)
  }
  list(values = stats::setNames(values, schema$value), unseen = unseen)
}
