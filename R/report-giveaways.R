# Columns that alone all but separate the target's classes, as one recorded after the outcome does.

find_giveaways <- function(encoded, training) {
  cases <- sum(training$abnormal)
  # Among many columns and few rows, some separate by chance.
  by_chance <- length(encoded$columns) / choose(nrow(training), min(cases, 10))
  given <- encoded$features$kind %in%
    names(kind_empties) &
    cases >= fewest_rows_to_estimate &
    by_chance <= 1e-6
  features <- slice_rows(encoded$features, given)
  features$name[core_giveaways(encoded$columns[given], features$levels > 0, training$abnormal)]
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
