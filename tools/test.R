# Installs tlnp with every suggested package, and runs the tests. An argument picks test files.
source("tools/dependencies.R")
install_tlnp(dependencies = TRUE)

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)[1]
results <- as.data.frame(testthat::test_local(
  filter = if (!is.na(filter)) filter,
  reporter = "check",
  load_package = "installed",
  stop_on_failure = FALSE
))
failed <- sum(results$failed + results$error)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(results$passed),
  failed,
  sum(results$skipped)
))
quit(status = as.integer(failed > 0))
