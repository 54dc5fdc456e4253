# Subjects that nobody named.

# The column whose equal values mark the most alike rows. It may be a subject's age or weight, but
# an identifier is taken first. A column whose values will be those of new rows too is `recurring`,
# and gives no subjects.
notice_subjects <- function(search) {
  rows <- search$rows
  keys <- alike_keys(search)
  kinds <- slice_rows(keys, keys$recurs & keys$identifies)
  # A kind's own price or latitude recurs with it.
  follows_kind <- function(id) any(vapply(kinds$id, determines, NA, id, search$sample))
  keys <- slice_rows(keys, !keys$recurs & !vapply(keys$id, follows_kind, NA))
  if (nrow(keys) == 0) {
    return(list(recurring = kinds$name[which.max(kinds$likeness)]))
  }
  best <- slice_rows(keys, which.max(keys$likeness * (1 + 2 * keys$identifies)))
  list(
    # Equal measurements in a source are chance.
    id = replace(best$id[[1]], rows$table$domain > 0 & !best$identifies, NA),
    columns = best$name,
    kind = "values",
    renewal = 1,
    likeness = best$likeness
  )
}

# A table of the columns that pass the test.
alike_keys <- function(search) {
  rows <- search$rows
  constants <- likeness_constants
  untried <- search$ranked$repeating[!names(search$ranked$repeating) %in% rows$tried]
  found <- likeness_by_keys(search$ranked, untried, rows$threads)
  best <- pmax(found["together", ], found["alone", ])
  passing <- utils::head(order(-best), min(sum(best > constants$by_value), 10))
  name <- as.character(colnames(found)[passing])
  values <- user_rows(rows, search$sample, name)
  id <- lapply(name, subject_ids, rows = rows)
  counts <- lapply(id, function(id) Filter(function(n) n > 1, tabulate(id[search$judged])))
  # What counts is how many of the rows it puts with others, and in how many subjects.
  reach <- vapply(counts, sum, 0) / length(search$judged)
  few <- vapply(counts, kish_size, 0) < fewest_units - 0.5
  identifies <- vapply(values, may_identify, NA, USE.NAMES = FALSE)
  words <- vapply(values, are_few_words, NA, USE.NAMES = FALSE)
  # A measurement often goes with one other column.
  likeness <- reach * ifelse(identifies & !words, best[passing], found["together", passing])
  keys <- vctrs::data_frame(
    name = name,
    id = id,
    likeness = unname(likeness),
    identifies = identifies & !(few & words),
    recurs = few | words | (identifies & name %in% rows$written)
  )
  slice_rows(keys, likeness > constants$by_value)
}

# Labels, or whole numbers that are long, count from 1 or have no tails.
may_identify <- function(x) {
  x <- plain_column(x)
  if (holds_labels(x)) {
    return(TRUE)
  }
  values <- sort(unique(as.double(unclass(x))))
  if (length(values) == 0 || any(values != round(values))) {
    return(FALSE)
  }
  even <- core_clock_signs(list(values), length(values))$even == 1
  even || stats::median(values) >= 1e5 || all(values == seq_along(values))
}

# Subjects are numbered or many. Products, towns and stations have names.
are_few_words <- function(x) {
  labels <- if (holds_labels(x)) as.character(unique(x))
  length(labels) %in% 1:100 && mean(grepl("[0-9]", labels, useBytes = TRUE)) < 0.8
}

# Whether the rows with one value of `first` all have one value of `second`.
determines <- function(first, second, chosen) {
  pairs <- vctrs::data_frame(first = first[chosen], second = second[chosen])
  vctrs::vec_unique_count(pairs) == vctrs::vec_unique_count(pairs$first)
}

# The columns that tell these subjects apart, and nothing else.
subject_identifiers <- function(search, subjects) {
  id <- subjects$id[search$sample]
  names <- as.character(names(search$ranked$repeating))
  count <- vctrs::vec_unique_count(id)
  is_twin <- function(x) vctrs::vec_unique_count(x) == count && determines(id, x, TRUE)
  twins <- Filter(is_twin, as.list(user_rows(search$rows, search$sample, names)))
  twins[subjects$columns] <- user_rows(search$rows, search$sample, subjects$columns)
  names(Filter(may_identify, twins))
}
