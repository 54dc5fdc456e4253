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

# In the order that score_file.cpp reads.
write_case <- function(fit, rows, path) {
  detector <- fit$detector
  encoder <- detector$encoder
  ensemble <- detector$ensemble
  predictors <- internal$preprocess(fit$preprocessor, rows, "rows")
  columns <- internal$encode_columns(encoder, predictors, "rows")$columns
  rule <- encoder[c("levels", "scaled", "flags_missing", "median", "spread", "mean", "deviation")]
  knot_of <- rep(seq_along(columns), encoder$knot_count)
  by_column <- lapply(seq_along(columns), function(j) {
    list(
      sapply(rule, `[`, j),
      encoder$knots[knot_of == j],
      encoder$knot_scores[knot_of == j],
      columns[[j]]
    )
  })
  by_model <- lapply(detector$models, function(model) {
    family <- match(model$family, c("linear", "quadratic", "mlp", "kernel", "boost"))
    scaling <- match(model$scaling, c("robust", "rank", "standard", "none"))
    list(c(family, scaling) - 1, unlist(model[c("hidden_units", "landmarks", "trees", "depth")]))
  })
  by_member <- Map(
    function(model, weight, bytes) list(c(model - 1, weight), internal$read_parameters(bytes)),
    ensemble$model,
    ensemble$weight,
    ensemble$parameters
  )
  parts <- list(by_column, by_model, by_member)
  one_class <- detector$one_class
  last <- c(
    list(ensemble$intercept, one_class$knots, one_class$heights, c(one_class$last_slope, 0)),
    .mapply(c, as.list(one_class$ranges), NULL)
  )
  items <- c(list(lengths(parts)), unlist(do.call(c, parts), recursive = FALSE), last)
  writeBin(as.double(unlist(lapply(items, function(item) c(length(item), item)))), path)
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
  write_case(fit, rows$test, path)
  scored <- internal$score_new_data(fit, rows$test)
  threshold <- fit$calibration$threshold
  list(
    path = path,
    margins = do.call(pmax, Filter(length, scored[c("blend", "unusual")])) - threshold,
    threshold = threshold
  )
}

program <- build()
cases <- lapply(1:30, tied_case)
paths <- vapply(cases, `[[`, "", "path")
stopifnot(system2(platform$emulator, c(program, rbind(paths, paste0(paths, ".out")))) == 0)
results <- t(sapply(cases, function(case) {
  scored <- paste0(case$path, ".out")
  margins <- readBin(scored, "double", length(case$margins)) - case$threshold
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
