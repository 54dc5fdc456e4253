# Sorts the labelled rows into the target and the sources.

# Returns the user's tables as `frames`, with the `args` that they came in, and one `table` of all
# their labelled rows: the `frame` and `row` of each, its `domain` (0 for the target, or a position
# among `sources`), whether it is `abnormal`, its `weight`, and the `hash` of its `compared`
# columns. `target_rows` are all the target's in `data`, labelled or not.
read_rows <- function(design, source, abnormal) {
  data <- design$data
  by_domain <- split_domains(data, design$keys$domain, design$keys$target)
  given <- as_source_list(source)
  args <- c("data", vapply(names(given), source_label, "", USE.NAMES = FALSE))
  frames <- c(list(data), unname(Map(read_source, given, args[-1], list(design))))
  names <- c(names(by_domain$sources), names(given))
  repeated <- names[duplicated(names)]
  if (length(repeated) > 0) {
    abort_tlnp("argument", "Two sources are named {.val {repeated}}. Give each its own name.")
  }

  in_data <- unname(c(list(by_domain$target), by_domain$sources))
  members <- c(in_data, lapply(frames[-1], function(frame) seq_len(nrow(frame))))
  homes <- c(rep(1L, length(in_data)), seq_along(given) + 1L)
  outcomes <- outcome_labels(frames, design$outcome)
  labels <- Map(`[`, outcomes[homes], members)
  counted <- labels[[1]]
  if (has_frequencies(data, design$keys)) {
    counted <- rep(
      counted,
      repetitions(read_weights(data, design$keys$weights, "data")[members[[1]]])
    )
  }
  classes <- read_classes(data[[design$outcome]], counted, labels[-1], abnormal)
  is_abnormal <- function(labels, rows) {
    if (is.null(labels)) rep(TRUE, length(rows)) else labels == plain_spelling(classes$abnormal)
  }
  table <- vctrs::data_frame(
    frame = rep(homes, lengths(members)),
    row = unlist(members),
    domain = rep(seq_along(members) - 1L, lengths(members)),
    abnormal = unlist(Map(is_abnormal, labels, members))
  )
  inform_left_out(sum(is.na(table$abnormal)), "outcome")
  rows <- new_rows(frames, args, table, design$keys, compared_columns(design))
  rows <- c(rows, list(sources = as.character(names), classes = classes, written = design$written))
  rows$target_rows <- by_domain$target
  drop_empty_sources(drop_overlap(rows))
}

# The same for one frame.
frame_rows <- function(frame, arg, keys, compared, abnormal, domain = 0L) {
  table <- vctrs::data_frame(
    frame = 1L,
    row = seq_len(nrow(frame)),
    domain = domain,
    abnormal = abnormal
  )
  new_rows(list(frame), arg, table, keys, compared)
}

# Empty rows are left out, and so are those with no outcome or no weight.
new_rows <- function(frames, args, table, keys, compared) {
  rows <- list(frames = frames, args = args, table = table, keys = keys, compared = compared)
  rows$table$weight <- from_frames(rows, function(frame, arg) {
    read_weights(frame, keys$weights, arg)
  })
  rows$table$hash <- hash_table(rows, compared)
  empty <- from_frames(rows, function(frame, arg) seq_len(nrow(frame)) %in% blank_rows(frame))
  inform_left_out(sum(empty & !is.na(table$abnormal)), "value in every column")
  kept <- !is.na(table$abnormal) & rows$table$weight > 0 & !empty
  if (!all(kept)) {
    rows$table <- slice_rows(rows$table, kept)
  }
  if (has_frequencies(frames[[1]], keys)) {
    times <- repetitions(ifelse(rows$table$domain == 0, rows$table$weight, 1))
    rows$table$weight <- rows$table$weight / times
    rows$table <- vctrs::vec_rep_each(rows$table, times)
  }
  rows
}

has_frequencies <- function(frame, keys) {
  !is.null(keys$weights) && inherits(frame[[keys$weights]], "hardhat_frequency_weights")
}

# A target row with a frequency stands for that many rows. Past two million, for fewer with weights.
repetitions <- function(counts) {
  ceiling(counts / max(sum(counts) / 2e6, 1))
}

# One value for each row of the table, from a function that gives one for each row of a frame.
from_frames <- function(rows, values_of) {
  values <- vctrs::vec_c(!!!unname(Map(values_of, rows$frames, rows$args)))
  slice_rows(values, table_positions(rows))
}

# Where the table's rows stand among those of all frames.
table_positions <- function(rows) {
  cumsum(c(0, vapply(rows$frames, nrow, 0)))[rows$table$frame] + rows$table$row
}

split_domains <- function(data, domain, target) {
  if (is.null(domain) != is.null(target)) {
    abort_tlnp("argument", "Give {.arg domain} and {.arg target} together.")
  }
  if (is.null(domain)) {
    return(list(target = seq_len(nrow(data)), sources = list()))
  }
  require_columns(data, domain, "data")
  labels <- replace(as_labels(data[[domain]], plain_spelling), blank_rows(data), NA)
  values <- sort(unique(labels), method = "radix")
  if (!is.atomic(target) || length(target) == 0 || !all(target %in% values)) {
    abort_tlnp(
      "argument",
      "{.arg target} must be among the values of the column {.val {domain}}.",
      i = "Those are {.val {values}}."
    )
  }
  inform_left_out(sum(is.na(labels)), "domain")
  sources <- split(seq_along(labels), factor(labels, setdiff(values, target)))
  names(sources)[names(sources) == ""] <- "(blank)"
  list(target = which(labels %in% target), sources = sources)
}

is_target <- function(domains, keys) {
  !is.na(match_labels(plain_column(domains), as_labels(keys$target, identity))) & !is.na(domains)
}

read_source <- function(table, arg, design) {
  absent <- setdiff(design$columns, column_names(table))
  if (is.null(colnames(table)) || length(absent) == length(design$columns)) {
    require_columns(table, design$columns, arg, length(c(design$columns, design$ignored)))
  }
  frame <- with_outcome(as_frame(table, arg, design$keys), design$outcome, design$outcome_term)
  labelled <- design$outcome %in% names(frame)
  strangers <- setdiff(names(frame), names(design$data))
  if (!labelled && length(strangers) > 0) {
    abort_tlnp(
      "columns",
      "{.arg {arg}} lacks the outcome {.val {design$outcome}}, but has {.val {strangers}}.",
      i = "Is that the outcome? Then rename it to {.val {design$outcome}}.",
      i = "If every row of the source is abnormal, drop {cli::qty(strangers)}{?it/them}."
    )
  }
  if (length(absent) > 0) {
    inform_tlnp(
      "columns",
      "{.arg {arg}} lacks {.val {absent}}, so it teaches nothing about {?that column/those}.",
      i = if (length(strangers) > 0) {
        "If {.val {strangers}} {?is/are} the same under another name, rename {?it/them}."
      }
    )
  }
  frame
}

drop_empty_sources <- function(rows) {
  table <- rows$table
  used <- seq_along(rows$sources) %in% table$domain[table$abnormal]
  if (!all(used)) {
    inform_tlnp("left_out", "Left out {.val {rows$sources[!used]}}, with no abnormal row.")
    table$domain <- match(table$domain, c(0, which(used))) - 1L
    rows$table <- slice_rows(table, !is.na(table$domain))
    rows$sources <- rows$sources[used]
  }
  if (!any(table$abnormal)) {
    abort_tlnp(
      "outcome",
      "There is no abnormal row, in the target or in a source.",
      i = "Add rows with the outcome {.val {rows$classes$abnormal}}, or give {.arg source}."
    )
  }
  rows
}
