# Fit times against LightGBM and CatBoost on the same rows, predict() against ranger, two threads
# and the instruction sets. $PYTHON must have lightgbm, catboost and pandas. Keep the machine quiet.
source("bench/setup.R")
source("bench/peers.R")

boosting_seconds <- function(draw) {
  path <- tempfile(fileext = ".csv")
  write.csv(
    rbind(cbind(draw$target, domain = 0), cbind(draw$source, domain = 1)),
    path,
    row.names = FALSE
  )
  times <- system2(
    Sys.getenv("PYTHON", "python3"),
    c("bench/boosting_times.py", path),
    stdout = TRUE
  )
  setNames(scan(text = times, quiet = TRUE), c("lightgbm", "catboost"))
}

measure <- function(draw) {
  fit_with <- function(threads) {
    set.seed(1)
    suppressMessages(fit_draw(draw, control = tlnp_control(threads = threads)))
  }
  widest <- tlnp:::core_use_instruction_set("baseline")
  baseline <- seconds(function() fit_with(1), 1)
  tlnp:::core_use_instruction_set(widest)
  fit <- fit_with(1)
  stopifnot(identical(fit$program, fit_with(2)$program))
  encoded <- encode_draw(draw)
  forest <- peers$ranger_pooled(encoded)
  rows <- rep_len(seq_len(nrow(draw$test)), 20000)
  many <- list(frame = draw$test[rows, ], matrix = encoded$test[rows, ])
  one <- many$frame[1, ]
  c(
    boosting_seconds(draw),
    fit = seconds(function() fit_with(1)),
    two = seconds(function() fit_with(2)),
    baseline = baseline,
    many = seconds(function() scores_of(fit, many$frame)),
    ranger = seconds(function() forest(many$matrix), 1),
    one = seconds(function() predict(fit, one))
  )
}

# Each draw is made in a process of its own, so that the data sets do not slow R's garbage
# collector.
times <- sapply(c(tasks, more_tasks), function(task) {
  draw <- parallel::mccollect(parallel::mcparallel(draw_task(task, 1, n_source_normal = 4000)))[[1]]
  measure(draw)
})
over <- function(top, bottom) times[top, ] / times[bottom, ]
ratios <- cbind(
  "fit, s" = times["fit", ],
  "LightGBM, s" = times["lightgbm", ],
  "fit / LightGBM" = over("fit", "lightgbm"),
  "fit / CatBoost" = over("fit", "catboost"),
  "one / two threads" = over("fit", "two"),
  "baseline / widest" = over("baseline", "fit"),
  "ranger / predict" = over("ranger", "many"),
  "one row, ms" = 1000 * times["one", ]
)
show_table(
  "Times and ratios",
  rbind(ratios, "geometric mean" = apply(ratios, 2, geometric_mean)),
  2
)
