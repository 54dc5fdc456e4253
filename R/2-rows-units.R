# Units and groups. Rows of one unit are not independent, so they share their role and their fold,
# and count for less than their number in every estimate.

# Adds each row's `unit` and `group` to the table. `rows$units` says what the units are: "rows",
# "cluster", "time", "neighbours" or "copies". `rows$groups` has the labels of the groups.
# The rows of `data` that are `named` for calibration do not shape the others' blocks.
describe_rows <- function(rows, named = NULL, threads = 1) {
  rows$threads <- threads
  rows$table$named <- rows$table$domain == 0 &
    rows$table$row %in% named_rows(named, nrow(rows$frames[[1]]))
  keys <- rows$keys
  rows$clocks <- find_clocks(rows$frames[[1]], names(rows$frames[[1]]), keys$time)
  rows$clocks[keys$time] <- "time"
  target <- which(rows$table$domain == 0)
  clusters <- if (is.character(keys$cluster)) cluster_units(rows, target)
  found <- if (isFALSE(keys$cluster) || length(target) < 2) {
    list(kind = "rows")
  } else if (
    !is.null(keys$time) && vctrs::vec_unique_count(clusters[target] %||% 0) < fewest_clusters
  ) {
    list(kind = "time", unit = time_units(rows, target, clusters))
  } else if (!is.null(clusters)) {
    list(kind = "cluster", unit = clusters)
  } else {
    notice_units(rows, target)
  }
  # A row that belongs with no other is a unit of its own.
  unit <- c(found$unit, rep(NA, nrow(rows$table) - length(found$unit)))
  rows$table$unit <- replace(unit, is.na(unit), -which(is.na(unit)))
  rows$units <- found$kind

  rows$table$group <- 1L
  if (!is.null(keys$by)) {
    labels <- key_labels(user_rows(rows, target, keys$by), keys$by)
    rows$groups <- as.list(vctrs::vec_sort(vctrs::vec_unique(labels)))
    rows$table$group[target] <- vctrs::vec_match(labels, vctrs::new_data_frame(rows$groups))
  }
  rows
}

# With fewer clusters than this and a time, the units are stretches of time across all clusters.
fewest_clusters <- 20

check_key_complete <- function(rows, key, missing) {
  if (any(missing)) {
    abort_key(
      key,
      toString(rows$keys[[key]]),
      rows$args[1],
      "has missing values.",
      "Fill them in, or drop those rows."
    )
  }
}

cluster_units <- function(rows, target) {
  names <- rows$keys$cluster
  labels <- from_frames(rows, function(frame, arg) {
    frame[setdiff(names, names(frame))] <- list(rep(NA, nrow(frame)))
    vctrs::new_data_frame(lapply(frame[names], cluster_labels))
  })
  known <- vctrs::vec_detect_complete(labels)
  check_key_complete(rows, "cluster", !known[target])
  replace(as.integer(vctrs::vec_group_id(labels)), !known, NA)
}

# 100000 is one subject, whether as an integer, a double or text.
cluster_labels <- function(x) {
  if (is.double(x) && !is.object(x)) {
    values <- unique(x)
    return(replace(sprintf("%.17g", values), is.na(values), NA)[match(x, values)])
  }
  outcome_labels(x)
}

# A source's row joins the block whose time it falls in, as sites share their weather.
time_units <- function(rows, target, clusters) {
  name <- rows$keys$time
  time <- from_frames(rows, function(frame, arg) {
    if (name %in% names(frame)) read_times(frame[[name]], name, arg) else rep(NA_real_, nrow(frame))
  })
  check_key_complete(rows, "time", !is.finite(time[target]))
  series <- clusters[target] %||% numeric(length(target))
  arranged <- target[order(series, time[target])]
  ranks <- ordered_ranks(rows, rows$table$row[arranged[!rows$table$named[arranged]]])
  sorted <- sort(time[target])
  block <- cut_blocks(
    diff(sorted),
    block_length(ranks, length(target), vctrs::vec_unique_count(series), timed = TRUE)
  )
  found <- findInterval(time, sorted[!duplicated(block)])
  replace(
    found,
    which(found == 0 | time > sorted[!duplicated(block, fromLast = TRUE)][pmax(found, 1)]),
    NA
  )
}

# With no key: copies are one unit, and so are runs of rows that are alike.
notice_units <- function(rows, target) {
  table <- slice_rows(rows$table, target)
  first <- first_copies(table)
  originals <- which(first == seq_along(first))
  # A table that is sorted by class has an order within each.
  by_class <- is_grouped(table$abnormal[originals])
  block <- -seq_along(first)
  for (part in split(
    originals,
    (by_class & table$abnormal[originals]) + 2 * table$named[originals]
  )) {
    block[part] <- max(block, 0) + neighbour_blocks(rows, table$row[part], table$abnormal[part])
  }
  kind <- if (anyDuplicated(block[originals])) {
    "neighbours"
  } else if (anyDuplicated(first)) {
    "copies"
  } else {
    "rows"
  }
  if (kind != "rows") {
    seen <- c(
      neighbours = "Neighbouring rows of {.arg {rows$args[1]}} are alike",
      copies = "Some rows of {.arg {rows$args[1]}} are copies"
    )
    inform_tlnp(
      c(
        paste0(
          seen[[kind]],
          ", so {length(first)} rows count as {length(unique(block[first]))} units."
        ),
        i = "Name the subject's column in {.arg cluster}, or the time's in {.arg time}.",
        i = "If the rows are independent, give {.code cluster = FALSE}."
      ),
      "units"
    )
  }
  list(kind = kind, unit = if (kind != "rows") block[first])
}

# The block of each of these rows of `data`, in the file's order or else in that of its first date.
# One class is judged, as a run of abnormal rows is alike for that reason alone.
neighbour_blocks <- function(rows, chosen, abnormal) {
  frame <- rows$frames[[1]]
  dates <- utils::head(Filter(function(x) inherits(x, c("Date", "POSIXct")), as.list(frame)), 1)
  orders <- c(list(seq_along(chosen)), lapply(dates, function(date) order(date[chosen])))
  judged <- abnormal == all(abnormal)
  for (arrangement in unique(orders)) {
    ranks <- ordered_ranks(rows, chosen[arrangement[judged[arrangement]]])
    if (has_alike_neighbours(ranks)) {
      length <- max(block_length(ranks, sum(judged)) / mean(judged), 4)
      ranks <- ordered_ranks(rows, chosen[arrangement], utils::head(rows$compared, 20), Inf)
      return(cut_blocks(1 + rowSums(rank_steps(ranks, 1)), length)[order(arrangement)])
    }
  }
  seq_along(chosen)
}
