# Builds the core for "aarch64" or "windows", as its argument says, and checks under emulation that
# it flags the rows that this machine does, for 30 fits with heavily tied scores. It needs tlnp
# installed, and Debian's g++-aarch64-linux-gnu and qemu-user, or g++-mingw-w64-x86-64-posix and
# wine64.
library(tlnp)
internal <- asNamespace("tlnp")
windows_flags <- grep('^TLNP_FLAGS="', readLines("configure.win"), value = TRUE)
platforms <- list(
  aarch64 = list(compiler = "aarch64-linux-gnu-g++", emulator = "qemu-aarch64"),
  windows = list(
    compiler = "x86_64-w64-mingw32-g++-posix",
    flags = strsplit(windows_flags, '"')[[1]][2],
    emulator = "wine"
  )
)
platform <- platforms[[match.arg(commandArgs(trailingOnly = TRUE)[1], names(platforms))]]
compiler <- platform$compiler

build <- function() {
  sources <- c(
    "tools/score_file.cpp",
    grep(
      "torch|methods",
      Sys.glob(c("src/core/*.cpp", "src/core/*/*.cpp", "src/core/*/*/*.cpp")),
      value = TRUE,
      invert = TRUE
    )
  )
  objects <- tempfile(fileext = rep(".o", length(sources)))
  flags <- c(
    platform$flags,
    "-std=gnu++17 -O2 -Isrc -isystem",
    system.file("include", package = "RcppEigen")
  )
  compile <- function(source, object) system2(compiler, c(flags, "-c", source, "-o", object))
  stopifnot(unlist(parallel::mcMap(compile, sources, objects)) == 0)
  program <- tempfile(fileext = ".exe")
  stopifnot(system2(compiler, c("-static -pthread", objects, "-o", program)) == 0)
  program
}

# A count and that many items, as score_file.cpp reads them.
as_words <- function(x) {
  words <- if (is.list(x)) {
    unlist(lapply(x, as_words))
  } else if (is.character(x)) {
    encodeString(x, quote = '"')
  } else {
    sprintf("%.17g", replace(as.double(x), is.na(x), NaN))
  }
  c(length(x), words)
}

write_case <- function(fit, rows, outputs, path) {
  step_words <- function(step) {
    arrays <- lapply(step$arrays, function(array) c(typeof(array), as_words(array)))
    output <- as_words(step$output)[-1]
    c(step$operation, as_words(step$inputs), output, as_words(names(arrays)), unlist(arrays))
  }
  values <- internal$read_values(fit$schema[fit$schema$role == "predictor", ], rows, "rows")$values
  steps <- c(length(fit$program), unlist(lapply(fit$program, step_words)))
  writeLines(c(steps, as_words(names(values)), as_words(outputs), as_words(values)), path)
}

tied_case <- function(seed) {
  set.seed(seed)
  rows <- lapply(
    tlnp_simulate(1500, 40, 300, n_test = 500, n_features = 3, target_mean = 1),
    function(frame) {
      frame[1:3] <- list(round(frame$x1) / 3, cut(frame$x2, c(-Inf, 0, 1, Inf)), frame$x3 > 1)
      frame
    }
  )
  model <- list(NULL, NULL, model_linear(), model_quadratic(), model_mlp(), model_kernel(10))
  fit <- tlnp(y ~ ., rows$target, rows$source, model = model[[seed %% 6 + 1]])
  path <- tempfile()
  fit <- internal$open_fit(fit)
  scored <- internal$score_new_data(fit, rows$test)
  outputs <- intersect(c("blend", "unusual"), names(scored))
  write_case(fit, rows$test, outputs, path)
  threshold <- fit$calibration$threshold
  list(
    path = path,
    margins = do.call(pmax, scored[outputs]) - threshold,
    threshold = threshold
  )
}

program <- build()
cases <- lapply(1:30, tied_case)
paths <- vapply(cases, `[[`, "", "path")
stopifnot(system2(platform$emulator, c(program, rbind(paths, paste0(paths, ".out")))) == 0)
results <- t(sapply(cases, function(case) {
  scored <- paste0(case$path, ".out")
  outputs <- matrix(readBin(scored, "double", 2 * length(case$margins)), length(case$margins))
  margins <- apply(outputs, 1, max) - case$threshold
  c(
    tied = sum(abs(case$margins) < 1e-3),
    other_flag = sum((margins > 0) != (case$margins > 0)),
    gap = max(abs(margins - case$margins))
  )
}))
cat(sprintf(
  "%d fits, with %d rows tied at a threshold: %d flags differ, and scores by at most %g.\n",
  nrow(results),
  sum(results[, "tied"]),
  sum(results[, "other_flag"]),
  max(results[, "gap"])
))
quit(status = any(results[, "other_flag"] > 0))
