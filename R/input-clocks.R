# Clocks: columns that only place a row in the file or in time. A model would learn a trend from
# them, and every later row lies beyond it.

clock_reasons <- c(
  time = "a date or time, which a formula must name to use",
  row = "distinct whole numbers, like a row number",
  dated = "values that read as dates or times, which a formula must name to use",
  counter = "a steady count along the rows or in time, which a formula must name to use"
)

# The kind of each clock among the columns `names`. Rows that are named for calibration have no say.
find_clocks <- function(data, names, keys = list()) {
  columns <- .subset(data, names)
  kinds <- stats::setNames(rep(NA_character_, length(names)), names)
  is_time <- function(x) inherits(x, c("Date", "POSIXt", "yearmon", "yearqtr")) || is_time_text(x)
  is_number <- function(x) (is.numeric(x) || inherits(x, "difftime")) && !is.array(x)
  numbers <- vapply(columns, is_number, NA)
  signs_along <- function(rows) {
    values <- lapply(columns[numbers], function(x) as.double(unclass(plain_column(x[rows]))))
    core_clock_signs(unname(values), length(rows))
  }
  filled <- setdiff(seq_len(nrow(data)), blank_rows(data))
  some <- evenly(setdiff(filled, keys$named), 2000)
  signs <- signs_along(some)
  # Any one sign is common in measurements, as in a table that is sorted by one.
  found <- signs$one_way + signs$even + signs$dated >= 2
  times <- names(Filter(is_time, as.list(data)))
  time <- c(keys$time, times)[1]
  if (!is.na(time)) {
    in_time <- order_in_time(read_times(slice_rows(data[[time]], some), time, "data"))
    found <- found | signs_along(some[in_time])$one_way == 1
  }
  kinds[numbers][found] <- ifelse(signs$dated[found] > 0, "dated", "counter")
  kinds[vapply(columns, is_dated_factor, NA)] <- "dated"
  kinds[names %in% times] <- "time"
  columns <- lapply(columns[numbers], function(x) if (anyNA(x)) take(x, filled) else x)
  kinds[numbers][as.logical(Map(is_row_number, columns, names[numbers]))] <- "row"
  kinds[!is.na(kinds)]
}

# Whether clocks of these kinds give real times, and not only an order.
tells_time <- function(kinds) {
  kinds %in% c("time", "dated")
}

is_dated_factor <- function(x) {
  nlevels(x) > 2 &&
    all(grepl("^(19|20)[0-9]{2}[-/ ][QW]?[0-9]{1,2}([-/][0-9]{2}.*)?$", levels(x), useBytes = TRUE))
}

# The times in a clock. Labels of dates that were not named as `time` have only their order.
clock_values <- function(x, name, arg, keys) {
  if (is.factor(x) && !identical(name, keys$time)) {
    as.double(match(x, sort(levels(x), method = "radix")))
  } else {
    read_times(x, name, arg)
  }
}

# Equal times are scattered, so that the file's order does not show within them.
order_in_time <- function(time) {
  order(time, scattered(length(time)), na.last = NA)
}

# Numbers from 0 to 1 with no pattern, which leave the user's random numbers alone.
scattered <- function(n) {
  (seq_len(n)^2 * 0.6180339887) %% 1
}

is_row_number <- function(x, name) {
  if (!is.numeric(x) || is.object(x) || length(x) < 20 || !isTRUE(x[1] == round(x[1]))) {
    return(FALSE)
  }
  # Measurements within so short a range would repeat, but for a chance of exp(-10). The names are
  # those that readers give to the row names of a file.
  crowded <- isTRUE(diff(as.double(range(x))) < length(x)^2 / 20)
  (crowded || grepl("^(X|[.]{3}1|Unnamed..0)$", name, useBytes = TRUE)) &&
    !anyDuplicated(x) &&
    isTRUE(all(x == round(x)))
}

# The reason to leave out each clock among the predictors `names`. Those that a formula has
# `written` need no message.
ignored_clocks <- function(data, names, keys, written = character()) {
  kinds <- find_clocks(data, names, keys)
  # With nothing else to go by, the user can only mean them.
  kinds <- kinds[rep(length(kinds) < length(names), length(kinds))]
  guessed <- setdiff(names(kinds)[kinds %in% c("dated", "counter")], written)
  if (length(guessed) > 0) {
    inform_tlnp(
      "clocks",
      "Left out {.val {guessed}}, which seem{?s/} to count time, rows or subjects. Later rows would
       lie beyond any trend in {?it/them}.",
      i = "To use one, name it in a formula."
    )
  }
  stats::setNames(clock_reasons[kinds], names(kinds))
}

# Whether each of the predictors `names` is one of the `clocks`, or a formula's term of one.
reads_clock <- function(names, clocks, terms) {
  calls <- names(Filter(function(term) any(all.vars(term$call) %in% clocks), terms$calls))
  starts <- function(part) any(part %in% clocks, outer(part, as.character(calls), startsWith))
  if (length(clocks) == 0) {
    return(logical(length(names)))
  }
  vapply(Map(c, names, strsplit(names, ":", fixed = TRUE)), starts, NA, USE.NAMES = FALSE)
}
