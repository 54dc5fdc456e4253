# Installs tlnp with every suggested package, and runs the tests. An argument picks test files.
source("tools/dependencies.R")
absent <- install_tlnp(least_versions("Suggests"))

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)[1]
results <- as.data.frame(testthat::test_local(
  filter = if (!is.na(filter)) filter,
  reporter = "check",
  load_package = "installed",
  stop_on_failure = FALSE
))
if (length(absent) > 0) {
  cat("Could not install, so their tests were skipped:", toString(absent), "\n")
}
failed <- sum(results$failed + results$error)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(results$passed),
  failed,
  sum(results$skipped)
))
quit(status = as.integer(failed > 0))
