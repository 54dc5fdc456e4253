# The table of rows. This file alone decides what each row does in a fit.

fewest_training_normals <- 5

# Adds to the table of read_rows(), which stays in the user's order:
#   unit    Rows that share it are not independent.
#   weight  What the row counts for.
#   role    "training", "calibration" or "unused".
#   fold    The fold that holds a training row out, or 0 for none.
#   place   Where a training row stands among those that the core is given.
decide_rows <- function(rows, settings) {
  table <- rows$table
  table$unit <- seq_len(nrow(table))
  table$weight <- 1
  used <- c("normal", "abnormal") %in% find_method(settings$method)$source_rows
  table$role <- c("unused", "training")[(table$domain == 0 | used[table$abnormal + 1]) + 1]
  normal <- which(table$domain == 0 & !table$abnormal)
  held_out <- choose_calibration(table$row[normal], nrow(rows$frames[[1]]), settings)
  table$role[normal[held_out]] <- "calibration"

  table[c("fold", "place")] <- list(0L, NA_integer_)
  training <- which(table$role == "training")
  groups <- lapply(split_groups(table, training), shuffle)
  for (group in Filter(function(group) table$domain[group[1]] == 0 && length(group) > 1, groups)) {
    table$fold[group] <- as.integer(ceiling(
      seq_along(group) * settings$control$folds / length(group)
    ))
  }
  table$place[unlist(groups)] <- seq_along(training)
  table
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

# The rows of each class: in the `target`, and in each of the `sources`.
count_rows <- function(table, sources) {
  count <- function(class) tabulate(table$domain[class] + 1L, length(sources) + 1)
  counts <- vctrs::data_frame(normal = count(!table$abnormal), abnormal = count(table$abnormal))
  list(
    target = as.list(slice_rows(counts, 1)),
    sources = vctrs::data_frame(source = sources, slice_rows(counts, -1))
  )
}

# The user's rows behind some rows of the table, which are all from one frame.
user_rows <- function(rows, chosen) {
  slice_rows(rows$frames[[rows$table$frame[chosen[1]]]], rows$table$row[chosen])
}

# Which of the target's normal rows, given by their numbers in `data`, calibrate.
choose_calibration <- function(normal, data_rows, settings) {
  control <- settings$control
  n <- length(normal)
  if (is.null(settings$delta)) {
    if (!is.null(control$calibration) || !is.null(control$calibration_rows)) {
      abort_tlnp("Calibration rows need a {.arg delta}. Give one, or drop them.", "argument")
    }
    held_out <- logical(n)
  } else if (!is.null(control$calibration_rows)) {
    held_out <- normal %in% named_rows(control$calibration_rows, data_rows)
  } else {
    check_calibration_size(n, settings$alpha, settings$delta, fewest_training_normals)
    size <- if (is.null(control$calibration)) {
      calibration_size(n, settings$alpha, settings$delta)
    } else {
      round(control$calibration * n)
    }
    held_out <- replace(rep(TRUE, n), sample.int(n, n - size), FALSE)
  }
  if (!is.null(settings$delta)) {
    check_calibration_size(sum(held_out), settings$alpha, settings$delta)
  }
  if (sum(!held_out) < fewest_training_normals) {
    abort_tlnp(
      c(
        "Training needs {fewest_training_normals} normal target rows, and has {sum(!held_out)}.",
        i = "Add normal rows, or hold out fewer for calibration."
      ),
      "too_few_normals"
    )
  }
  held_out
}

named_rows <- function(rows, data_rows) {
  fits <- if (is.logical(rows)) length(rows) == data_rows else all(rows <= data_rows)
  if (!fits) {
    abort_argument(rows, "calibration_rows", paste("a choice among the", data_rows, "rows of data"))
  }
  if (is.logical(rows)) which(rows) else rows
}

# Training gains little past a few hundred normal rows in the top alpha, and every further
# calibration row moves the false-alarm rate closer to alpha.
calibration_size <- function(n, alpha, delta) {
  training <- min(round(0.4 * n), max(20000, 200 / alpha))
  size <- min(max(n - training, fewest_calibration_rows(alpha, delta)), n - fewest_training_normals)
  # Rows that do not allow one more alarm only push the threshold up, so they train.
  alarms <- allowed_alarms(size, alpha, delta)
  alarms + 1 + stats::qnbinom(delta, alarms + 1, alpha, lower.tail = FALSE)
}

shuffle <- function(x) {
  x[sample.int(length(x))]
}
