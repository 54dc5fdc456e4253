# The schema: the one record of what some columns hold. It is a table with a row for each.
#   name    The column's name.
#   value   What a program calls its numbers.
#   role    "predictor", if the program reads it; "ignored", if it might have; or "other".
#   kind    "number", "time", "duration", "category", "ordered", or "other".
#   empty   The column with no rows. Only terms and recipes need more of its class than its kind.
#   labels  The labels that it may keep, and last the gap.
#   rare    Hashes of its other labels.

# The columns that are `read_in_r` keep their class. All labels are kept until learn_labels().
new_schema <- function(columns, prefix, read_in_r = character(), role = "predictor") {
  types <- unname(Map(column_type, columns, names(columns) %in% read_in_r))
  vctrs::data_frame(
    name = as_text(as.character(names(columns))),
    value = paste(prefix, name = names(columns), recycle0 = TRUE),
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
    levels(empty) <- as_text(levels(empty))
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

# The schema with the labels of all training `columns`, the sources' among them.
learn_labels <- function(schema, columns, control) {
  for (j in which(schema$kind == "category" & schema$name %in% names(columns))) {
    x <- columns[[schema$name[j]]]
    labels <- distinct_labels(x)
    labels <- labels[order(label_identity(labels), method = "radix")]
    kept <- tabulate(match_labels(x, labels), length(labels)) >= min(control$min_level_count, 3)
    kept <- kept | is.na(label_identity(labels))
    schema$labels[[j]] <- with_gap(labels[kept], x)
    schema$rare[[j]] <- label_hashes(labels[!kept])
    if (is.factor(schema$empty[[j]]) && is_like_identifier(x)) {
      schema$empty[[j]] <- droplevels(schema$empty[[j]])
    }
  }
  schema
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
  ready <- schema$kind == "number" & vapply(columns, is_bare_double, NA)
  if (identical(convert, as_type)) {
    ready <- ready & vapply(schema$empty, is_bare_double, NA)
  }
  for (j in which(!ready)) {
    columns[[j]] <- convert(columns[[j]], type_at(schema, j), arg)
  }
  vctrs::new_data_frame(columns, n = vctrs::vec_size(frame))
}

is_bare_double <- function(x) {
  is.double(x) && is.null(attributes(x))
}

# What a program reads: the `values`, which are numbers, seconds or the positions of labels, and by
# column the labels that training did not have.
read_values <- function(schema, frame, arg) {
  values <- convert_columns(schema, frame, arg, as_value)
  unseen <- list()
  for (j in which(has_labels(schema$kind))) {
    unknown <- values[[j]] > length(schema$labels[[j]])
    if (any(unknown)) {
      others <- setdiff(as_labels(frame[[schema$name[j]]][unknown], identity), NA)
      unseen[[schema$name[j]]] <- others[!label_hashes(others) %in% schema$rare[[j]]]
    }
  }
  list(values = stats::setNames(as.list(values), schema$value), unseen = unseen)
}

# Any other label has the position after the last.
as_value <- function(x, type, arg) {
  if (!has_labels(type$kind)) {
    return(as.double(unclass(as_kind(x, type, arg))))
  }
  positions <- match_labels(single_column(x, type$name, arg), type$labels)
  as.double(replace(positions, is.na(positions), length(type$labels) + 1))
}
