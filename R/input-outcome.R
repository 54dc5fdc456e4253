# The outcome's two values.

# The labels of each frame's outcome, if it has one. A blank is no outcome, unless it is what most
# rows have in place of the one other value.
outcome_labels <- function(frames, name) {
  outcomes <- lapply(frames, function(frame) {
    if (name %in% names(frame)) {
      as_labels(single_column(frame[[name]], name, "data"), plain_spelling)
    }
  })
  values <- setdiff(label_identity(unique(unlist(outcomes))), NA)
  blank_is_normal <- length(values) < 2 && isTRUE(mean(outcomes[[1]] %in% "") > 0.5)
  lapply(outcomes, function(x) {
    if (!is.null(x)) replace(x, !x %in% c(values, if (blank_is_normal) ""), NA)
  })
}

# Returns the two values in the outcome's own order, and which of them is abnormal.
read_classes <- function(column, labels, source_labels, abnormal) {
  if (!is.null(abnormal) && !(is.atomic(abnormal) && length(abnormal) == 1 && !is.na(abnormal))) {
    abort_argument(abnormal, "abnormal", "one value of the outcome")
  }
  values <- setdiff(c(unique(labels), unlist(lapply(source_labels, unique))), NA)
  if (length(values) > 2) {
    abort_values(values, labels, source_labels, "must have two values")
  }
  if (all(is.na(labels))) {
    abort_tlnp("outcome", "The target has no row with an outcome.")
  }
  if (!is.null(abnormal)) {
    abnormal <- as_labels(abnormal, plain_spelling)
  }
  if (length(values) == 1) {
    values <- c(values, absent_value(values, column, abnormal))
  }
  abnormal <- abnormal %||% rare_class(labels, values)
  if (is.null(abnormal)) {
    abort_values(values, labels, source_labels, "has no rare value, so give {.arg abnormal}")
  }
  if (!abnormal %in% values) {
    abort_values(values, labels, source_labels, "must have {.arg abnormal} among its values")
  }
  spelt <- function(x) as_label_type(x, list(empty = character(), labels = distinct_labels(column)))
  list(levels = in_own_order(spelt(values), column), abnormal = spelt(abnormal))
}

# The one of two `values` that at most 40% of the labels have, or NULL.
rare_class <- function(labels, values) {
  counts <- tabulate(match(labels, values), 2)
  if (min(counts) <= 0.4 * sum(counts)) values[which.min(counts)]
}

# The second value, when every labelled row has the same one.
absent_value <- function(value, column, abnormal) {
  usual <- c("FALSE" = "TRUE", "TRUE" = "FALSE", "0" = "1", "-1" = "1", abnormal = "normal")
  unused <- setdiff(levels(column), value)
  candidates <- c(abnormal, if (length(unused) == 1) unused, usual[value], "abnormal")
  setdiff(candidates, c(value, NA))[1]
}

in_own_order <- function(values, column) {
  if (is.factor(column)) {
    return(values[order(match(values, levels(column)))])
  }
  numbers <- suppressWarnings(as.numeric(values))
  if (is.numeric(column) && !anyNA(numbers)) values[order(numbers)] else sort(values)
}

abort_values <- function(values, labels, source_labels, problem) {
  shown <- utils::head(values, 10)
  count <- function(x) tabulate(match(x, shown), length(shown))
  counts <- paste(count(labels), "in the target")
  if (length(source_labels) > 0) {
    counts <- paste0(counts, ", ", count(unlist(source_labels, use.names = FALSE)), " in sources")
  }
  lines <- sprintf("{.val {shown[%d]}}: %s", seq_along(shown), counts)
  abort_tlnp(
    "outcome",
    paste0("The outcome ", problem, ". It has {length(values)}:"),
    stats::setNames(lines, rep("*", length(lines))),
    i = if (length(values) > 2) "Recode it, with the same spelling everywhere."
  )
}

has_outcome <- function(fit, new_data) {
  all((fit$outcome$term$columns %||% fit$outcome$name) %in% column_names(new_data))
}

# Whether each row of labelled test data is abnormal, or NA if it is to be left out.
read_truth <- function(fit, new_data, truth) {
  truth <- truth %||% fit$outcome$name
  new_data <- with_outcome(new_data, fit$outcome$name, fit$outcome$term)
  if (rlang::is_string(truth) && (truth %in% column_names(new_data) || nrow(new_data) != 1)) {
    if (!truth %in% column_names(new_data)) {
      abort_tlnp(
        "columns",
        "{.arg new_data} lacks the outcome column {.val {truth}}.",
        i = "Add it, or give {.arg truth}."
      )
    }
    truth <- table_column(new_data, truth)
  }
  truth <- single_column(check_outcome_vector(truth, nrow(new_data), "truth"), "truth", "new_data")
  labels <- replace(fit$outcome$levels[match_labels(truth, fit$outcome$levels)], is.na(truth), NA)
  unknown <- setdiff(as_labels(truth[is.na(labels)]), NA)
  if (length(unknown) > 0) {
    abort_tlnp(
      "outcome",
      "The outcome has {cli::qty(unknown)}the value{?s} {.val {unknown}}.",
      i = "Recode it to the detector's values, {.val {fit$outcome$levels}}."
    )
  }
  inform_left_out(sum(is.na(labels)), "outcome")
  replace(labels == fit$outcome$abnormal, beside_target(fit$keys, new_data), NA)
}

# The rows of other domains, in a table that also has the target's.
beside_target <- function(keys, new_data) {
  if (is.null(keys$domain) || !keys$domain %in% column_names(new_data)) {
    return(integer())
  }
  in_target <- is_target(table_column(new_data, keys$domain), keys)
  others <- which(!in_target & any(in_target))
  if (length(others) > 0) {
    inform_tlnp("left_out", "Left out {length(others)} row{?s} from outside the target.")
  }
  others
}

inform_left_out <- function(count, what) {
  if (count > 0) inform_tlnp("left_out", "Left out {count} row{?s} with a missing {what}.")
}
