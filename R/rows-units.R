# Units and groups. Rows of one unit are not independent, so they share their role and their fold,
# and count for less than their number in every estimate.

# Adds to the table each row's `group`, `subject` and `block`, and as its `unit` whichever of the
# last two keeps more alike rows together. `rows$groups` has the labels of the groups, and
# `rows$units` says how the units were found. A fit passes that on to new rows as `known`.
# The rows of `data` that are `named` for calibration do not shape the others' units.
describe_rows <- function(rows, threads = 1, known = NULL) {
  keys <- rows$keys
  frame <- rows$frames[[1]]
  target <- which(rows$table$domain == 0)
  rows$threads <- threads
  # The fit has tried its predictors as subjects.
  rows$tried <- if (!is.null(known)) rows$compared
  rows$table$named <- rows$table$domain == 0 & rows$table$row %in% keys$named
  rows$clocks <- find_clocks(frame, setdiff(names(frame), key_columns(keys)), keys)
  rows$clocks[c(keys$time, Filter(function(name) is.numeric(frame[[name]]), known$clock))] <- "time"
  rows$table$group <- 1L
  if (!is.null(keys$by)) {
    labels <- vctrs::new_data_frame(lapply(user_rows(rows, target, keys$by), as_labels))
    rows$groups <- as.list(vctrs::vec_sort(vctrs::vec_unique(labels)))
    rows$table$group[target] <- vctrs::vec_match(labels, vctrs::new_data_frame(rows$groups))
  }
  rows$units <- list(kind = "rows")
  rows$table[unit_columns] <- list(NA_integer_, NA_integer_, NA_integer_)
  if (length(target) > 1 && !(isFALSE(keys$cluster) && is.null(keys$time))) {
    rows <- find_units(rows, target, known)
  }
  # A row that belongs with no other is a unit of its own.
  alone <- which(is.na(rows$table$unit))
  rows$table$unit[alone] <- -alone
  rows$table$renewal <- rep(rows$units$renewal %||% 1, nrow(rows$table))
  rows$table$holder <- row_holders(rows$table)
  rows$table$memories <- rep(rows$units$memories, nrow(rows$table))
  rows
}

unit_columns <- c("unit", "subject", "block")

# Each class is judged by itself, as abnormal rows are alike for that reason alone. The normal rows
# speak for all, and so does an identifier. A further part is searched only if its rows are apart.
find_units <- function(rows, target, known) {
  table <- rows$table
  first <- target
  if (is.null(rows$keys$cluster)) {
    first <- target[core_first_copies(slice_rows(table$hash, target), table$abnormal[target])]
  }
  originals <- target[first == target & !duplicated(table$row[target])]
  parts <- split(originals, table$abnormal[originals] + 2 * table$named[originals])
  subjects <- named_subjects(rows, known)
  for (turn in seq_along(parts)) {
    part <- parts[[turn]]
    if (turn > 1 && (length(part) < 30 || anyDuplicated(table$unit[part], incomparables = NA))) {
      next
    }
    placed <- if (turn == 1) setdiff(seq_len(nrow(table)), target[first != target]) else part
    found <- search_units(new_search(rows, part, placed, subjects), subjects, if (turn == 1) known)
    if (length(found$units$identifiers) > 0 && rows$units$kind == "rows") {
      placed <- seq_len(nrow(table))
    }
    if (turn == 1 || anyDuplicated(found$ids$unit[part], incomparables = NA)) {
      place <- function(old, new) replace(old, placed, max(old, 0L, na.rm = TRUE) + new[placed])
      table[unit_columns] <- Map(place, table[unit_columns], found$ids)
      rows$units <- if (turn == 1 || rows$units$kind == "rows") found$units else rows$units
    }
  }
  if (anyDuplicated(first)) {
    for (name in c("unit", "subject")) {
      apart <- target[is.na(table[[name]][target])]
      table[[name]][apart] <- max(table[[name]], 0L, na.rm = TRUE) + apart
    }
    table[target, unit_columns] <- table[first, unit_columns]
    rows$units$kind <- if (rows$units$kind == "rows") "copies" else rows$units$kind
  }
  rows$table <- table
  inform_units(rows, target, known)
  rows
}

# What new rows take from a fit: the `subject` columns with their `renewal`, the `clock`, and the
# least `span` and `rows` of a block. That follows the scores' memory, if it is the shorter.
learned_units <- function(units, calibration) {
  memory <- length(calibration$normal$score) / max(sum(calibration$size), 1)
  part <- min(4 * memory / units$rows, 1)
  units[c("span", "rows")] <- lapply(list(units$span, units$rows), function(x) {
    if (length(x) > 0) part * x
  })
  units[intersect(c("subject", "renewal", "same", "clock", "span", "rows"), names(units))]
}


# Says what neither the user nor the fit had said.
inform_units <- function(rows, target, known) {
  units <- rows$units
  keys <- rows$keys
  subject <- setdiff(units$subject, c(keys$cluster, known$subject, units$same))
  clock <- setdiff(units$clock, c(keys$time, known$clock))
  seen <- c(
    if (length(subject) > 0) "rows with the same {.val {subject}} are alike",
    if (length(clock) > 0) "rows that are close in {.val {clock}} are alike",
    if (units$kind == "neighbours" || (is.null(units$clock) && !is.null(units$rows))) {
      "neighbouring rows are alike"
    },
    if (units$kind == "copies") "some rows are copies"
  )
  if (length(seen) == 0) {
    return(invisible())
  }
  count <- sum(!duplicated(rows$table$unit[target], incomparables = NA))
  inform_tlnp(
    "units",
    paste0(
      "In {.arg {rows$args[1]}}, ",
      paste(seen, collapse = " and "),
      sprintf(", so {length(target)} rows count as %d units.", count)
    ),
    i = "Name the subject's column in {.arg cluster}, or the time's in {.arg time}.",
    i = "If the rows are independent, give {.code cluster = FALSE}."
  )
}
