# Which rows are held out of training, to set the threshold.

# With units the guarantee is approximate anyway. So the blend trains on all of them, and each
# calibrates with its score from the fold that held it out. A recipe's steps may learn from every
# outcome, and very many units lose nothing by a split.
calibrates_by_folds <- function(design, rows, settings) {
  control <- settings$control
  unit <- rows$table$unit[rows$table$domain == 0 & !rows$table$abnormal]
  settings$method == "blend" &&
    !is.null(settings$delta) &&
    length(c(control$calibration, control$calibration_rows, design$recipe$steps)) == 0 &&
    vctrs::vec_unique_count(unit) < if (length(unit) > 50000) 2000 else length(unit)
}

# The table with `held`, which is the same for all rows of a unit. Where units are drawn with
# unequal chances, the normal rows' weights make up for it.
hold_out <- function(rows, settings) {
  table <- rows$table
  control <- settings$control
  target <- table$domain == 0
  normal <- which(target & !table$abnormal)
  if (is.null(settings$delta)) {
    if (!is.null(control$calibration) || !is.null(control$calibration_rows)) {
      abort_tlnp("argument", "Calibration rows need a {.arg delta}. Give one, or drop them.")
    }
    table$held <- FALSE
    return(table)
  }
  check_size <- function(units, ...) {
    check_calibration_size(units, rows$units$kind, settings$alpha, settings$delta, ...)
  }
  if (isTRUE(settings$by_folds)) {
    check_size(table$unit[normal])
    table$held <- FALSE
    return(table)
  }
  if (!is.null(control$calibration_rows)) {
    table <- hold_named(table, rows$units$kind)
  } else {
    check_size(table$unit[normal], fewest_training_normals)
    if (any(vctrs::vec_duplicate_detect(table$unit[target])[!table$abnormal[target]])) {
      table <- draw_units(table, settings)
    } else {
      table$held <- table$unit %in% table$unit[draw_rows(normal, table$group[normal], settings)]
    }
  }
  check_size(table$unit[normal[table$held[normal]]])
  lost <- sum(table$held & !target)
  if (lost > 0) {
    inform_tlnp(
      "left_out",
      "Left out {lost} source row{?s} in the units that calibrate.",
      i = "If the sources' subjects or times are not the target's, give them other values."
    )
  }
  table
}

hold_named <- function(table, units) {
  target <- table$domain == 0
  named <- table$named
  if (units %in% c("time", "neighbours")) {
    # A block ends where the named rows do. A source's rows go with its named part.
    side <- named | (!target & table$unit %in% table$unit[named])
    table$unit <- as.integer(vctrs::vec_group_id(vctrs::data_frame(unit = table$unit, side = side)))
  }
  # If the abnormal rows of a period trained without its normal ones, the period would be learned
  # as abnormal.
  is_period <- is_grouped(named[target]) && !is_grouped(table$abnormal[target])
  table$held <- table$unit %in% table$unit[named & (is_period | !table$abnormal)]
  others <- target & !table$abnormal & !named
  if (any(others) && mean(table$held[others]) > 0.9) {
    abort_tlnp(
      "too_few_normals",
      "{.arg calibration_rows} has rows of nearly every subject, and each is held out whole.",
      i = "Name whole subjects, or a period of the column {.arg time}.",
      i = "If the rows are independent, give {.code cluster = FALSE}."
    )
  }
  table
}

# Independent rows. Each group gets the rows that its share of delta needs, if it has them.
draw_rows <- function(normal, group, settings) {
  # Those that are too small for a threshold may share one.
  sizes <- tabulate(group)
  small <- rank(-sizes, ties.method = "first") >
    count_guaranteed(sizes, settings$alpha, settings$delta)
  by_group <- split(normal, ifelse(small[group], Inf, group))
  delta <- settings$delta /
    max(1, count_guaranteed(lengths(by_group), settings$alpha, settings$delta))
  needed <- fewest_calibration_rows(settings$alpha, delta)
  unlist(lapply(by_group, function(rows) {
    n <- length(rows)
    size <- if (!is.null(settings$control$calibration)) {
      round(settings$control$calibration * n)
    } else if (n >= needed + fewest_training_normals) {
      calibration_size(n, settings$alpha, delta)
    } else if (n >= needed) {
      needed
    } else {
      round(usual_calibration_share * n)
    }
    rows[!seq_len(n) %in% sample.int(n, n - size)]
  }))
}

usual_calibration_share <- 0.6

# Training gains little past a few hundred normal rows in the top alpha, and every further
# calibration row moves the false-alarm rate closer to alpha.
calibration_size <- function(n, alpha, delta) {
  training <- min(round((1 - usual_calibration_share) * n), max(20000, 200 / alpha))
  size <- min(max(n - training, fewest_calibration_rows(alpha, delta)), n - fewest_training_normals)
  # Rows that do not allow one more alarm only push the threshold up, so they train.
  alarms <- allowed_alarms(size, alpha, delta)
  alarms + 1 + stats::qnbinom(delta, alarms + 1, alpha, lower.tail = FALSE)
}

# Whole units, by a systematic sample that gives each side its share of every group and of the
# abnormal rows. Units with both classes cannot all train, as their normal rows tend to score
# highest. But the fewer of the normal rows they hold, the fewer of them need to calibrate.
draw_units <- function(table, settings) {
  target <- slice_rows(table[c("unit", "abnormal", "weight", "group")], table$domain == 0)
  normal <- slice_rows(target, !target$abnormal)
  units <- unique(normal$unit)
  abnormal <- tabulate(match(target$unit[target$abnormal], units), length(units))
  mixed <- abnormal > 0
  share <- settings$control$calibration %||% unit_share(nrow(normal), length(units), settings)
  mixed_share <- sum(normal$weight[normal$unit %in% units[mixed]]) / sum(normal$weight)
  chance <- share * ifelse(mixed, min(1, sqrt(mixed_share / 0.3)), 1)

  arranged <- order(normal$group[match(units, normal$unit)], abnormal, sample.int(length(units)))
  held <- logical(length(units))
  held[arranged] <- diff(floor(stats::runif(1) + cumsum(c(0, chance[arranged])))) > 0
  if (any(mixed) && sum(abnormal[held]) == sum(target$abnormal)) {
    held[which.max(abnormal)] <- FALSE
  }
  short <- units_needed(settings$alpha, settings$delta) - sum(held)
  held[utils::head(which(!held)[order(abnormal[!held])], max(short, 0))] <- TRUE

  table$held <- table$unit %in% units[held]
  rows <- which(table$domain == 0 & !table$abnormal)
  makes_up <- ifelse(held, share / chance, (1 - share) / (1 - chance))
  table$weight[rows] <- table$weight[rows] * makes_up[match(table$unit[rows], units)]
  table
}

unit_share <- function(rows, units, settings) {
  by_rows <- calibration_size(rows, settings$alpha, settings$delta) / rows
  # Training can use many more dependent rows than independent ones.
  needed <- 2 * fewest_calibration_rows(settings$alpha, settings$delta) / rows
  wanted <- max(usual_calibration_share, min(by_rows, 1 - 2000 / units), needed)
  min(wanted, 1 - (fewest_training_normals + 1) / units)
}
