# What a column holds, by the rules in ?tlnp_data.

# Strips the wrappers that do not change a column's values.
plain_column <- function(x) {
  if (inherits(x, "haven_labelled")) {
    rlang::check_installed("haven")
    return(as.vector(haven::zap_labels(x)))
  }
  if (inherits(x, "AsIs")) {
    class(x) <- setdiff(class(x), "AsIs")
  }
  if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
}

column_kind <- function(x, name) {
  if (is.factor(x) || is.character(x)) {
    if (is.ordered(x)) "ordered" else "category"
  } else if (inherits(x, c("Date", "POSIXct"))) {
    "time"
  } else if (inherits(x, "difftime")) {
    "duration"
  } else if (typeof(x) %in% c("double", "integer", "logical")) {
    "number"
  } else {
    abort_tlnp(
      c(
        "The column {.val {name}} is {.obj_type_friendly {x}}.",
        i = "Turn it into numbers or labels, or leave it out."
      ),
      "columns"
    )
  }
}

# The values of a column whose kind is not "category" or "ordered".
column_numbers <- function(x, kind, name, arg) {
  found <- column_kind(x, name)
  if (found != kind) {
    if (all(is.na(x))) {
      return(rep(NA_real_, length(x)))
    }
    if (kind == "number" && found %in% c("category", "ordered")) {
      abort_text_numbers(x, name, arg)
    }
    abort_tlnp(
      c(
        "The column {.val {name}} of {.arg {arg}} is a {found}, but in training it is a {kind}.",
        i = "Give it the same type everywhere."
      ),
      "columns"
    )
  }
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64")
    return(suppressWarnings(bit64::as.double.integer64(x)))
  }
  if (kind == "duration") {
    return(as.double(x, units = "secs"))
  }
  if (inherits(x, "Date")) as.double(unclass(x)) * 86400 else as.double(unclass(x))
}

# The position of each value among `labels`, which may include NA.
match_labels <- function(x, labels) {
  if (!is.factor(x)) {
    return(match(if (is.character(x)) x else outcome_labels(x), labels))
  }
  positions <- match(levels(x), labels)[x]
  positions[is.na(x)] <- match(NA, labels)
  positions
}
