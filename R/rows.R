# The table of rows. The files of this step alone decide what each row does in a fit.

fewest_training_normals <- 5

# Adds to the table of describe_rows(), which stays in the user's order:
#   role    "training"; "calibration"; "test", for an abnormal row in a unit that calibrates; or
#           "unused".
#   fold    The fold that holds a training row out, or 0 for none.
#   place   Where a training row stands among those that the core is given.
decide_rows <- function(rows, settings) {
  table <- hold_out(rows, settings)
  used <- c("normal", "abnormal") %in% find_method(settings$method)$source_rows
  roles <- ifelse(table$domain == 0, c("calibration", "test")[table$abnormal + 1], "unused")
  trains <- !table$held & (table$domain == 0 | used[table$abnormal + 1])
  table$role <- replace(roles, trains, "training")
  check_training_rows(table)

  groups <- lapply(split_groups(table, which(trains)), shuffle)
  dealt <- table
  if (isTRUE(rows$units$run > 1)) {
    runs <- max(table$unit) + ceiling(table$block / rows$units$run)
    dealt$unit <- ifelse(is.na(table$block), table$unit, runs)
  }
  table$fold <- assign_folds(dealt, unlist(groups), settings$control$folds)
  arranged <- unlist(lapply(groups, function(group) group[order(table$fold[group])]))
  table$place <- replace(rep(NA_integer_, nrow(table)), arranged, seq_along(arranged))
  table
}

check_training_rows <- function(table) {
  training <- table$role == "training"
  normal <- table$unit[training & table$domain == 0 & !table$abnormal]
  units <- vctrs::vec_unique_count(normal)
  if (units < fewest_training_normals) {
    abort_tlnp(
      "too_few_normals",
      "Training needs {fewest_training_normals} independent normal target rows, and has {units}.",
      i = "Add normal rows, or hold out fewer for calibration."
    )
  }
  if (!any(table$abnormal[training]) && any(table$role == "test")) {
    abort_tlnp(
      "outcome",
      "Every abnormal row is held out with its unit.",
      i = "Leave some out of {.arg calibration_rows}."
    )
  }
}

# `training` are in random order within each group. A class with one unit is never held out.
assign_folds <- function(table, training, folds) {
  target <- training[table$domain[training] == 0]
  unit <- table$unit[target]
  abnormal <- table$abnormal[target]
  units <- unique(unit)
  if (length(units) == length(unit)) {
    runs <- function(class) ceiling(seq_len(sum(class)) * folds / sum(class))
    dealt <- c(runs(!abnormal), runs(abnormal))
  } else {
    # Dealt in turn from the largest, so that the folds get about as much of each class.
    count <- function(class) tabulate(match(unit[class], units), length(units))
    cases <- count(abnormal)
    units <- units[order(cases == 0, count(!abnormal) > 0, -cases, -count(!abnormal))]
    dealt <- deal_folds(length(units), folds)
  }
  fold <- c(dealt, 0)[match(table$unit, units, length(units) + 1)]
  if (vctrs::vec_unique_count(unit[abnormal]) < 2) {
    fold[target[abnormal]] <- 0
  }
  as.integer(fold)
}

deal_folds <- function(count, folds) {
  rep_len(seq_len(folds), count)
}

# The given rows of each class and domain.
split_groups <- function(table, rows) {
  groups <- vctrs::vec_split(rows, slice_rows(table[c("domain", "abnormal")], rows))
  groups$val[vctrs::vec_order(groups$key)]
}

# The training rows, as the core is given them.
training_rows <- function(table) {
  slice_rows(table, order(table$place, na.last = NA))
}

# The rows of each class: in the `target`, and in each of the `sources`. The target's abnormal rows
# count as `evidence` independent ones, which is at most the number of their units.
count_rows <- function(table, sources) {
  count <- function(class) tabulate(table$domain[class] + 1L, length(sources) + 1)
  counts <- vctrs::data_frame(normal = count(!table$abnormal), abnormal = count(table$abnormal))
  labelled <- slice_rows(table, table$domain == 0 & table$abnormal)
  list(
    target = as.list(slice_rows(counts, 1)),
    sources = vctrs::data_frame(source = sources, slice_rows(counts, -1)),
    evidence = unit_count(labelled)
  )
}

# The user's rows behind some rows of the table, which are all from one frame.
user_rows <- function(rows, chosen, columns = TRUE) {
  slice_rows(rows$frames[[rows$table$frame[chosen[1]]]][columns], rows$table$row[chosen])
}

shuffle <- function(x) {
  x[sample.int(length(x))]
}

# At most `most` of the values, at even steps.
evenly <- function(x, most) {
  x[round(seq(1, length(x), length.out = min(length(x), most)))]
}

abnormal_share <- function(table) {
  stats::weighted.mean(table$abnormal, table$weight)
}
