# What the benchmark scripts share. Each runs from the repository's root, and takes the data folder
# as its first argument.

library(tlnp)
`%||%` <- rlang::`%||%`
options(width = 200)
data_dir <- commandArgs(trailingOnly = TRUE)[1]
source("bench/tasks.R")

one_thread <- tlnp_control(threads = 1)

geometric_mean <- function(x) {
  exp(mean(log(x)))
}

# The median elapsed time. Quick calls are repeated until they can be measured.
seconds <- function(call, repeats = 3) {
  once <- function(times) {
    started <- Sys.time()
    for (i in seq_len(times)) {
      call()
    }
    as.numeric(Sys.time() - started, units = "secs") / times
  }
  first <- once(1)
  if (first > 2) first else median(replicate(repeats, once(ceiling(0.05 / first))))
}

scores_of <- function(fit, rows) {
  suppressWarnings(predict(fit, rows, type = "score"))$.pred_score
}

test_miss <- function(fit, draw) {
  matched_type2(scores_of(fit, draw$test), draw$test$y, draw$alpha)
}

fit_draw <- function(draw, source = draw$source, ..., control = one_thread) {
  tlnp(
    y ~ .,
    draw$target,
    source,
    alpha = draw$alpha,
    abnormal = "abnormal",
    ...,
    control = control
  )
}

abnormal_only <- function(rows) {
  rows[rows$y == "abnormal", ]
}

# Runs `measure(task, seed)`, which returns named numbers, on both cores. Gives their means by task.
over_tasks <- function(tasks, seeds, measure) {
  for (task in tasks) {
    task$pools()
  }
  jobs <- expand.grid(seed = seeds, task = factor(names(tasks), names(tasks)))
  run <- function(i) measure(tasks[[jobs$task[i]]], jobs$seed[i])
  results <- parallel::mclapply(seq_len(nrow(jobs)), run, mc.cores = 2, mc.preschedule = FALSE)
  sapply(split(results, jobs$task), function(by_seed) Reduce(`+`, by_seed) / length(seeds))
}

show_table <- function(title, table, digits = 3) {
  cat("\n", title, "\n", sep = "")
  print(knitr::kable(table, digits = digits))
}

with_mean <- function(table) {
  cbind(table, mean = rowMeans(table))
}

# The rows that `once()` returns for each seed.
simulate <- function(count, once) {
  do.call(
    rbind,
    parallel::mclapply(
      seq_len(count),
      function(seed) {
        set.seed(seed)
        once()
      },
      mc.cores = 2
    )
  )
}
