# Numbers that were read as text must not pass for a category with hundreds of labels.

parses_as_number <- function(text) {
  !is.na(suppressWarnings(as.numeric(iconv(text, to = "ASCII"))))
}

# Text is taken for numbers when most of it is numbers, and either there are too many for a
# category or the rest are the usual marks of a failed import.
holds_text_numbers <- function(x) {
  if (!(is.character(x) || is.factor(x)) || is.ordered(x)) {
    return(FALSE)
  }
  values <- setdiff(as.character(unique(x)), NA)
  parses <- parses_as_number(values)
  formatted <- grepl("^\\s*[-+]?[^[:alnum:]#-]{0,3}[0-9][0-9.,' ]*%?\\s*$", values, useBytes = TRUE)
  marks <- grepl("^\\s*([?.*-]*|#?n/?a|null|none|nan)\\s*$", values, TRUE, useBytes = TRUE)
  whole <- grepl("^[0-9]+$", values, useBytes = TRUE)
  if (sum(parses | formatted) > 20) {
    is_code <- all(whole) && (is.factor(x) || length(values) == sum(!is.na(x)))
    mean(parses | formatted) > 0.8 && !is_code
  } else {
    is.character(x) && all(parses | formatted | marks) && sum(!marks) > 1 && !all(parses)
  }
}

# Checks the target's whole columns, as the offending values may all be in calibration rows. A
# column that a recipe or a formula term has made into something else is no longer suspect.
check_text_columns <- function(design, predictors) {
  text <- names(predictors)[!vapply(predictors, is.numeric, NA)]
  for (name in intersect(text, names(design$data))) {
    made <- predictors[[name]]
    suspect <- name %in%
      design$plain ||
      is.character(made) ||
      holds_text_numbers(as.character(made))
    if (suspect && holds_text_numbers(design$data[[name]])) {
      abort_text_numbers(design$data[[name]], name, "data")
    }
  }
}

abort_text_numbers <- function(x, name, arg) {
  values <- setdiff(as.character(unique(x)), NA)
  if (!all(parses_as_number(values))) {
    values <- values[!parses_as_number(values)]
  }
  values <- utils::head(values, 5)
  abort_tlnp(
    c(
      "The column {.val {name}} of {.arg {arg}} holds numbers as text, such as {.val {values}}.",
      i = "Convert it to numbers. When reading a file, see {.arg dec} and {.arg na.strings}.",
      i = "If the values are codes, use {.fn factor}."
    ),
    "text_numbers"
  )
}
