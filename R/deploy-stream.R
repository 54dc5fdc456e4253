# The stream that the monitor reads: rows in order, in moments within which they have none.

# `periods` has the periods' values, and `arrangement` the rows that count, in order. The rest is as
# in the core's Stream.
read_stream <- function(frame, name, keys, fit) {
  require_columns(frame, name, "new_data")
  weights <- read_weights(frame, keys$weights, "new_data")
  rows <- which(weights > 0)
  if (length(rows) == 0) {
    abort_tlnp("argument", "{.arg new_data} has no rows. Give the rows to test.")
  }
  values <- period_values(frame, name)
  periods <- sort_periods(vctrs::vec_unique(values[rows]))
  period <- vctrs::vec_match(values, periods)
  subject <- stream_subjects(frame, fit)
  time <- stream_times(frame, fit)
  renewed <- isTRUE(fit$units$renewal > 0)
  # Each subject's own time, such as the hours of a stay, does not order the stream.
  in_time <- !is.null(fit$units$clock) && !renewed && !is.null(time) && !anyNA(time)
  arranged_by <- function(...) rows[do.call(order, lapply(Filter(length, list(...)), `[`, rows))]
  arrangement <- if (in_time) arranged_by(period, time) else arranged_by(period, subject, time)
  by_series <- arranged_by(if (!is.null(fit$units$rows)) subject, period, time)
  previous <- previous_rows(by_series, nrow(frame))
  if (has_frequencies(frame, keys)) {
    times <- repetitions(weights)
    counted <- rep(rows, times[rows])
    # Counted rows have no order.
    arrangement <- counted[order(period[counted], scattered(length(counted)))]
    weights <- weights / times
    previous[] <- NA
    in_time <- FALSE
  }
  period <- period[arrangement]
  starts <- moment_starts(period, if (in_time) time[arrangement])
  normal <- fit$calibration$normal
  unit <- if (renewed) {
    subject %||% noticed_units(frame, fit)
  } else if (in_time && isTRUE(fit$units$span > 0)) {
    time %/% fit$units$span
  } else {
    numeric()
  }
  list(
    periods = stats::setNames(list(periods), name %||% "period"),
    rows = tabulate(period),
    arrangement = arrangement,
    previous = previous,
    starts = c(starts - 1, length(period)),
    period_ends = cumsum(tabulate(period[starts])),
    weights = weights[arrangement] / max(weights),
    renewed = renewed,
    units = if (length(unit) > 0) unit_codes(unit[arrangement]) - 1 else unit,
    unit_rows = if (renewed) {
      sum(tabulate(normal$subject %||% units_of(normal))^2) / length(normal$score)
    } else {
      fit$units$rows %||% 1
    },
    horizon = max(length(normal$score), 1000),
    independent = isFALSE(fit$keys$cluster) && is.null(fit$keys$time)
  )
}

period_values <- function(frame, name) {
  values <- if (is.null(name)) {
    rep(1L, nrow(frame))
  } else {
    single_column(frame[[name]], name, "new_data")
  }
  check_key_complete("period", name, "new_data", is.na(values))
  values
}

# Text that starts with a year is sorted by the numbers and months in it.
sort_periods <- function(periods) {
  if (!is.character(periods)) {
    return(vctrs::vec_sort(periods))
  }
  text <- tolower(as_text(periods))
  for (month in 1:12) {
    text <- sub(paste0(tolower(month.abb[month]), "[a-z]*"), paste0("-", month), text)
  }
  if (!all(grepl("^(19|20)[0-9]{2}([^[:alpha:]]|[qwmht][0-9])*$", text))) {
    return(periods)
  }
  numbers <- strsplit(sub("^([0-9]{4})", "\\1-", text), "[^0-9]+")
  places <- lapply(seq_len(max(lengths(numbers))), function(i) {
    as.double(vapply(numbers, `[`, "", i))
  })
  periods[do.call(order, c(places, na.last = FALSE))]
}

stream_subjects <- function(frame, fit) {
  columns <- fit$units$subject %||% fit$keys$cluster
  if (is.character(columns) && all(columns %in% names(frame))) {
    id <- as.integer(vctrs::vec_group_id(frame[columns]))
    replace(id, !vctrs::vec_detect_complete(frame[columns]), NA)
  }
}

# For a stream that lacks the columns of the fit's subjects.
noticed_units <- function(frame, fit) {
  frame <- frame[intersect(names(frame), fit$schema$name[fit$schema$role != "other"])]
  rows <- suppressMessages(read_new_rows(fit, frame, logical(nrow(frame)), list()))
  rows$table$unit[match(seq_len(nrow(frame)), rows$table$row)]
}

stream_times <- function(frame, fit) {
  name <- fit$keys$time %||% fit$units$clock
  if (isTRUE(name %in% names(frame))) clock_values(frame[[name]], name, "new_data", fit$keys)
}

# A moment starts with each period, and with the first new time in each four rows.
moment_starts <- function(period, time) {
  later <- which(diff(time) > 0) + 1
  sort(union(which(!duplicated(period)), later[!duplicated((later - 1) %/% 4)]))
}
