# The groups of `by`. A calibration has the labels of the `groups` that it may name, and hashes of
# the `unnamed` ones, which count as one more. Each calibration row is a `member` of one of those.
# Their `slots` say which threshold each has, and that is a scored row's `group`.

# A group of a few rows may be one person.
name_groups <- function(scored, groups) {
  count <- length(groups[[1]])
  normal_rows <- tabulate(scored$group[!scored$abnormal], count)
  named <- normal_rows >= 10 & count_holders(scored$group, count, scored$holder) >= fewest_holders
  if (!any(named)) {
    abort_tlnp(
      "too_few_normals",
      "No group of {.arg by} has ten normal rows to calibrate on.",
      i = "Use coarser groups."
    )
  }
  unnamed <- if (any(normal_rows[!named] > 0)) group_hashes(lapply(groups, `[`, !named))
  list(groups = lapply(groups, `[`, named), unnamed = unnamed)
}

group_hashes <- function(labels) {
  label_hashes(do.call(paste, unname(lapply(labels, as_labels))))
}

# The member of the calibration that each row of these `by` columns belongs to, or NA.
find_members <- function(calibration, columns) {
  if (is.null(columns)) {
    return(1L)
  }
  groups <- calibration$groups
  as_known <- function(x, known) as_label_type(x, list(empty = character(), labels = unique(known)))
  labels <- vctrs::new_data_frame(Map(as_known, columns[names(groups)], groups))
  members <- vctrs::vec_match(labels, vctrs::new_data_frame(groups))
  others <- which(is.na(members) & !is.null(calibration$unnamed))
  unnamed <- group_hashes(slice_rows(labels, others)) %in% calibration$unnamed
  replace(members, others[unnamed], length(groups[[1]]) + 1L)
}

# The table's `by` columns. Times are in the zone, and spans in the units, that training had.
by_columns <- function(schema, table, by) {
  require_columns(table, by, "new_data", ncol(table))
  lapply(rlang::set_names(by), function(name) {
    x <- single_column(table_column(table, name), name, "new_data")
    type <- type_at(schema_rows(schema, name), 1)
    if (type$kind %in% c("time", "duration") && is.object(type$empty)) {
      as_type(x, type, "new_data")
    } else {
      x
    }
  })
}

new_groups <- function(fit, new_data) {
  calibration <- fit$calibration
  if (is.null(calibration$groups)) {
    return(NULL)
  }
  columns <- by_columns(fit$schema, new_data, names(calibration$groups))
  group <- calibration$slots[find_members(calibration, columns)]
  lacking <- !has_threshold(calibration, group)
  if (any(lacking)) {
    warn_unflagged(group_names(lapply(columns, function(x) as_labels(x[lacking]))))
  }
  group
}

warn_unflagged <- function(names) {
  warn_tlnp(
    "small_groups",
    "{length(names)} row{?s} cannot be flagged: {?its/their} group has no threshold.",
    x = "Too small or unseen: {.val {utils::head(unique(names), 5)}}.",
    i = "Give normal rows of every group to {.fn tlnp_recalibrate}."
  )
}

group_names <- function(groups) {
  do.call(paste, c(unname(Map(paste, names(groups), "=", groups)), sep = ", "))
}

group_samples <- function(calibration) {
  normal <- calibration$normal
  if (is.null(calibration$groups)) {
    return(list(normal))
  }
  lapply(unname(split(seq_along(normal$score), normal$group)), sample_of, rows = normal)
}

has_threshold <- function(calibration, group) {
  is.finite(calibration$threshold[group %||% 1])
}

# What users are told of rows in these groups: nothing, where there is no threshold. A calibration
# that `caps` says that they are normal.
with_threshold <- function(values, calibration, group) {
  if (is.null(group) || isTRUE(calibration$caps)) {
    values
  } else {
    replace(values, !has_threshold(calibration, group), NA)
  }
}

# `cut` is a function of the slots, which sets their thresholds. Groups that are too small for one
# share a slot, if that is enough.
share_thresholds <- function(calibration, cut) {
  named <- max(lengths(calibration$groups), 1)
  apart <- cut(seq_len(named + !is.null(calibration$unnamed)))
  small <- is.infinite(apart$threshold) | apart$slots > named
  while (sum(small) > 1) {
    shared <- cut(ifelse(small, sum(!small) + 1L, cumsum(!small)))
    lacking <- is.infinite(shared$threshold)[shared$slots]
    if (!any(lacking & !small)) {
      return(if (any(lacking)) apart else shared)
    }
    small <- small | lacking
  }
  apart
}

# The members whose threshold is not theirs alone.
sharing_members <- function(calibration) {
  slots <- calibration$slots
  several <- vctrs::vec_duplicate_detect(slots) |
    seq_along(slots) > max(lengths(calibration$groups), 1)
  which(several & has_threshold(calibration, slots))
}

warn_small_groups <- function(calibration) {
  lacking <- which(!has_threshold(calibration, calibration$slots))
  small <- c(lacking, sharing_members(calibration))
  if (length(small) > 0) {
    shown <- utils::head(stats::na.omit(group_names(calibration$groups)[small]), 5)
    warn_tlnp(
      "small_groups",
      if (length(lacking) > 0) {
        "Some groups have too few normal rows for the guarantee, so their rows get {.code NA}."
      } else {
        "Some groups have too few normal rows for a threshold each, so they share one."
      },
      x = "They hold {sum(calibration$normal$member %in% small)} of the
           {length(calibration$normal$member)} calibration rows.",
      x = if (length(shown) > 0) "Among them: {.val {shown}}.",
      i = "Merge them with other groups, add rows, or raise {.arg alpha}."
    )
  }
}
