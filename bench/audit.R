# The audit: fits on tables that cross structure, order, keys, clocks, weights, groups, sources and
# cases, with each stated number set against fresh rows. After the data folder it takes the number
# of fits, the first seed, and a file to save each fit's results in.
source("bench/setup.R")
source("tests/testthat/helper-audit-tables.R")
source("tests/testthat/helper-audit.R")
source("bench/audit-real.R")
given <- commandArgs(trailingOnly = TRUE)
fits <- as.integer(c(given[-1], 2000)[1])
first_seed <- as.integer(c(given[-(1:2)], 1)[1])

factors <- c(audit_factors, list(rows = c("simulated", "simulated", "simulated", "real")))
audit_seed <- function(seed) {
  set.seed(seed)
  levels <- draw_levels(factors)
  world <- if (levels$rows == "real") real_world(levels) else simulated_world(levels)
  if (levels$rows == "real") {
    levels[c("spread", "tails")] <- NA
  }
  found <- audit_fit(levels, world, control = one_thread)
  data.frame(seed, levels, data = world$name %||% NA, found)
}
seeds <- first_seed - 1 + seq_len(fits)
results <- parallel::mclapply(seeds, function(seed) try(audit_seed(seed)), mc.cores = 2)
failed <- !vapply(results, is.data.frame, NA)
results <- vctrs::vec_rbind(!!!results[!failed])
if (length(given) > 3) {
  saveRDS(results, given[4])
}

# Shuffled rows with no id and no clock, or a series with no clock, keep no trace of their units.
results$trace <- with(
  results,
  ifelse(
    structure != "independent" &
      sorted == "not" &
      ifelse(structure == "subjects", id == "absent", clock == "absent"),
    "none",
    "some"
  )
)
results$word <- c("approximate", "exact")[results$exact + 1]
measures <- names(Filter(function(x) is.logical(x) || is.double(x), results))
measures <- setdiff(measures, c(names(factors), "seed"))
summarise <- function(rows) c(fits = nrow(rows), colMeans(rows[measures], na.rm = TRUE))
summarise_levels <- function(results) {
  tables <- lapply(c(names(factors), "data", "trace", "word"), function(name) {
    table <- t(sapply(split(results, results[[name]]), summarise))
    `rownames<-`(table, paste0(name, ": ", rownames(table)))
  })
  rbind(all = summarise(results), do.call(rbind, tables))
}
by_level <- summarise_levels(results)
of_fit <- seq_len(match("test_type1_covered", colnames(by_level)) - 1)
show_table("The fit", by_level[, of_fit])
show_table("A further table", by_level[, -of_fit])

failing <- function(by_level) {
  fitted <- round(by_level[, "fits"] * (1 - by_level[, "refused"]))
  too_often <- pbinom(round(by_level[, "over_alpha"] * fitted) - 1, fitted, 0.05) > 0.975
  toString(names(which(too_often | by_level[, "miss_covered"] < 0.9)))
}
cat("\nLevels that fail:", failing(by_level), "\n")
cat(
  "Among tables with a trace:",
  failing(summarise_levels(results[results$trace == "some", ])),
  "\n"
)
cat("Seeds that ended in an error of R's own:", toString(seeds[failed]), "\n")
