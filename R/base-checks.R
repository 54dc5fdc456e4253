# Checks of public arguments. Each returns its argument.

abort_argument <- function(x, arg, wanted) {
  got <- if (is.atomic(x) && length(x) %in% 1:5) "{.val {x}}" else "{.obj_type_friendly {x}}"
  abort_tlnp("argument", paste0("{.arg {arg}} must be {wanted}, not ", got, "."), arg = arg)
}

# `range` is written as in mathematics, such as "(0, 1]". `size = NA` allows one value or more.
check_number <- function(
  x,
  range,
  whole = FALSE,
  null = FALSE,
  size = 1,
  arg = rlang::caller_arg(x)
) {
  if (null && is.null(x)) {
    return(x)
  }
  sized <- if (is.na(size)) length(x) > 0 else length(x) == size
  if (!is.numeric(x) || !sized || !isTRUE(all(in_range(x, range) & (!whole | x == round(x))))) {
    noun <- if (whole) "whole number" else "number"
    amount <- if (is.na(size)) {
      "one or more"
    } else if (size == 1) {
      "a"
    } else {
      size
    }
    plural <- if (identical(amount, "a")) "" else "s"
    abort_argument(x, arg, paste0(amount, " ", noun, plural, " in ", range, if (null) ", or NULL"))
  }
  x
}

in_range <- function(x, range) {
  ends <- as.numeric(strsplit(substr(range, 2, nchar(range) - 1), ",", fixed = TRUE)[[1]])
  above <- if (startsWith(range, "[")) x >= ends[1] else x > ends[1]
  above & if (endsWith(range, "]")) x <= ends[2] else x < ends[2]
}

check_count <- function(x, range = "[1, 1e6]", ..., arg = rlang::caller_arg(x)) {
  check_number(x, range, whole = TRUE, ..., arg = arg)
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) {
    abort_argument(x, arg, "TRUE or FALSE")
  }
  x
}

check_string <- function(x, null = FALSE, arg = rlang::caller_arg(x)) {
  if (!(null && is.null(x)) && !rlang::is_string(x)) {
    abort_argument(x, arg, "a single string")
  }
  x
}

check_function <- function(x, arg = rlang::caller_arg(x)) {
  if (!is.function(x)) {
    abort_argument(x, arg, "a function")
  }
  x
}

check_choice <- function(x, choices, null = FALSE, arg = rlang::caller_arg(x)) {
  if (!(null && is.null(x)) && !rlang::is_string(x, choices)) {
    abort_argument(x, arg, paste("one of", toString(dQuote(choices, FALSE))))
  }
  x
}

nearest <- function(name, choices) {
  choices[which.min(utils::adist(name, choices, ignore.case = TRUE))]
}

# Refuses whatever is in the calling function's dots.
check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  name <- ...names()[1]
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  if (is.null(name) || name %in% c("", NA)) {
    abort_tlnp("argument", "There is an unnamed argument too many.", i = "Name it: {.arg {known}}.")
  }
  hint <- if (name %in% names(formals(tlnp_control)) && "control" %in% known) {
    "It is a setting of {.fn tlnp_control}: pass it in {.arg control}."
  } else if (min(utils::adist(name, known, ignore.case = TRUE)) <= 2) {
    "Did you mean {.arg {nearest(name, known)}}?"
  } else {
    "The arguments are {.arg {known}}."
  }
  abort_tlnp("argument", "There is no argument {.arg {name}}.", i = hint)
}
