# Columns that alone all but separate the target's classes, as one recorded after the outcome does.

find_giveaways <- function(encoded, training) {
  classes <- list(which(!training$abnormal), which(training$abnormal))
  # Among many columns and few rows, some separate by chance.
  by_chance <- length(encoded$columns) / choose(nrow(training), min(length(classes[[2]]), 10))
  if (length(classes[[2]]) < fewest_rows_to_estimate || by_chance > 1e-6) {
    return(character())
  }
  given <- which(encoded$features$kind %in% names(kind_empties))
  found <- Map(
    function(x, levels) gives_away(x[classes[[1]]], x[classes[[2]]], levels > 0),
    encoded$columns[given],
    encoded$features$levels[given]
  )
  encoded$features$name[given[unlist(found)]]
}

# Whether one cut, or one set of labels, holds 95% of the abnormal rows and under 0.5% of the
# normal.
gives_away <- function(normal, abnormal, is_category) {
  separates <- function(holds) {
    mean(holds(abnormal) %in% TRUE) >= 0.95 &&
      sum(holds(normal), na.rm = TRUE) < 0.005 * length(normal)
  }
  if (is_category) {
    return(separates(function(x) x %in% abnormal[duplicated(abnormal)]))
  }
  sorted <- sort.int(abnormal, method = "quick")
  edge <- floor(0.05 * length(sorted))
  separates(function(x) x >= sorted[edge + 1]) ||
    separates(function(x) x <= rev(sorted)[edge + 1]) ||
    separates(is.na)
}

giveaway_text <- function(giveaways) {
  paste(
    sprintf("Check %s:", toString(quoted(utils::head(giveaways, 10)))),
    "alone, such a column all but separates the classes.",
    "If it is known only after the outcome, leave it out."
  )
}

inform_giveaways <- function(giveaways) {
  if (length(giveaways) > 0) {
    inform_tlnp("giveaways", "{giveaway_text(giveaways)}")
  }
}
