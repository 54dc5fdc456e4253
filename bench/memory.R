# Time and memory on millions of rows. Linux only, and it needs no data folder. Run it with
# MALLOC_MMAP_THRESHOLD_=65536, so that freed memory goes back to the system and cannot hide use.
source("bench/setup.R")
source("bench/synthetic.R")
set.seed(1)

fit_shape <- function(rows) tlnp(y ~ ., rows$target, rows$sources, control = one_thread)

# The rise in the process's peak memory, in megabytes.
peak_megabytes <- function(call) {
  memory <- function(key) {
    as.numeric(gsub("\\D", "", grep(key, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- memory("VmRSS")
  call()
  memory("VmHWM") - before
}
cost <- function(call, data) {
  c(
    extra_mb = peak_megabytes(call),
    data_mb = as.numeric(object.size(data)) / 2^20,
    seconds = seconds(call, 1)
  )
}
large <- sapply(c("fit 100,000 by 50" = 1e5, "fit 1 million by 50" = 1e6), function(normal) {
  rows <- shape(normal, 50)
  cost(function() fit_shape(rows), rows$target)
})
fit <- fit_shape(shape())
many <- table_of(5e6, 0, 20)
large <- cbind(large, "predict 5 million by 20" = cost(function() predict(fit, many), many))
show_table("Many rows, one thread", t(large), 2)
