# Numbers and dates that were read as text must not pass for a category with hundreds of labels.

date_words <- paste0(
  "(?i)(?<![a-z])(",
  paste(c(month.name, month.abb, "sept", "[ap]m"), collapse = "|"),
  "|(mon|tue|wed|thu|fri|sat|sun)([a-z]{0,3}day)?)(?![a-z])|(?<=[0-9])(st|nd|rd|th)(?= )"
)

# Any other word before a number makes a code, as in "Ward 12", unless the number has decimals.
currency <- paste0(
  "^-?(?:(?:USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|",
  "ZAR|KRW|SGD|HKD|Rs|kr)[. ]*|[A-Z]{1,3}[$] ?|[A-Za-z]{1,4}[.]? (?=[0-9,]+[.,][0-9]))"
)

# The one rule: over 20 distinct values, of which over 80% are a number or a date, with the same
# unit after it or none.
spells_numbers <- function(values) {
  number <- "^[^[:alnum:]([]*[0-9][0-9.,:/' +-]*([eET][0-9:.+-]+)?"
  values <- gsub("[\u00a0\u202f]", " ", as_text(values[!is.na(values)]))
  # An accountant's negative numbers, and weeks or quarters.
  values <- sub("^([0-9]{4})-?[WQ]", "\\1-", sub("^[(](.*)[)]$", "\\1", values))
  values <- iconv(values, "UTF-8", "ASCII", sub = "?")
  values <- gsub(date_words, "1", sub(currency, "", values, perl = TRUE), perl = TRUE)
  units <- sub(number, "", grep(number, values, value = TRUE))
  length(values) > 20 && max(tabulate(match(units, units)), 0) > 0.8 * length(values)
}

# Looks at whole columns, as the offending values may all be in calibration rows. A column that a
# recipe or a term has made into something else is no longer suspect.
check_text_columns <- function(design, predictors) {
  suspect <- predictors$name[predictors$kind == "category" & (predictors$as_given %||% TRUE)]
  for (name in intersect(suspect, names(design$data))) {
    x <- plain_column(design$data[[name]])
    if (holds_labels(x) && !is.ordered(x)) {
      check_text(x, name)
    }
  }
}

check_text <- function(x, name) {
  values <- unique(as_labels(x))
  # Digits that never repeat are an identifier, which is ignored.
  if (!spells_numbers(values) || (length(values) == length(x) && all(grepl("^[0-9]+$", values)))) {
    return(invisible())
  }
  unread <- values[is.na(parse_numbers(values)) & !is.na(values)]
  shown <- utils::head(if (length(unread) > 0) unread else values, 5)
  if (is.factor(x)) {
    return(inform_tlnp(
      "text_numbers",
      "The factor {.val {name}} is taken as a category, but looks like numbers or dates: {.val
       {shown}}.",
      i = "If it is a measurement, convert its labels to numbers."
    ))
  }
  abort_tlnp(
    "text_numbers",
    "The column {.val {name}} holds numbers or dates as text, such as {.val {shown}}.",
    i = if (
      any(grepl(paste0(date_words, "|[0-9][-/:][WQ]?[0-9]+[-/:]?[0-9]"), shown, perl = TRUE))
    ) {
      "Convert it with {.fn as.Date} or {.fn as.POSIXct}, and their {.arg format}."
    } else {
      "Convert it with {.fn as.numeric} or {.fn readr::parse_number}, or read the file with {.arg
       dec} and {.arg na.strings}."
    },
    i = "If the values are codes, make it a {.fn factor}."
  )
}
