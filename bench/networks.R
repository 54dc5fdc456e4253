# The network kernel against LibTorch and the processor's peak, and the paper's fit against ranger.
# Keep the machine quiet.
source("bench/setup.R")
source("bench/peers.R")

draw <- draw_task(tasks$nasa_rain, 1)
encoded <- encode_draw(draw)
paper_fit <- function(model) {
  mean(sapply(1:3, function(seed) {
    set.seed(seed)
    seconds(function() fit_draw(draw, method = "paper", model = model, delta = NULL), 1)
  }))
}
show_table(
  "The paper's method on nasa_rain, seconds",
  t(c(
    built_in = paper_fit(model_mlp(12)),
    libtorch = if (tlnp_has_torch()) paper_fit(model_torch(hidden_units = 12)),
    ranger_pooled = seconds(function() peers$ranger_pooled(encoded))
  ))
)

# Microseconds per training step on 512 rows: the difference between a long and a short run.
step_time <- function(columns, model, epochs) {
  rows <- tlnp_simulate(2048, 2048, 0, n_test = 0, n_features = columns)$target
  run <- function(epochs) {
    control <- tlnp_control(
      threads = 1,
      epochs = epochs,
      validation = 0,
      schedule = "none",
      folds = 2
    )
    seconds(function() {
      tlnp(
        y ~ .,
        rows,
        method = "target_np",
        model = model,
        abnormal = "abnormal",
        delta = NULL,
        control = control
      )
    })
  }
  # An epoch is 8 steps of the fit, and 4 of each of its two folds.
  1e6 * (run(epochs + 1) - run(1)) / (16 * epochs)
}

# Independent fused multiply-adds, on the widest vectors that the compiler finds here.
Sys.setenv(PKG_CXXFLAGS = "-O3 -march=native -mprefer-vector-width=512")
Rcpp::cppFunction(
  "double multiply_adds(float factor, int rounds) {
  float sums[192];
  for (int i = 0; i < 192; ++i) sums[i] = i;
  for (int round = 0; round < rounds; ++round) {
    #pragma GCC unroll 192
    for (int i = 0; i < 192; ++i) sums[i] = sums[i] * factor + 1;
  }
  return std::accumulate(sums, sums + 192, 0.0f);
}"
)
peak <- 2 * 192 * 1e7 / seconds(function() multiply_adds(0.5, 1e7)) / 1e9

steps <- sapply(list("6-12-1" = c(6, 12), "124-62-1" = c(124, 62)), function(shape) {
  own <- step_time(shape[1], model_mlp(shape[2]), 500)
  torch <- if (tlnp_has_torch()) {
    step_time(shape[1], model_torch(hidden_units = shape[2]), 200)
  } else {
    NA
  }
  gigaflops <- 512 * shape[2] * (4 * shape[1] + 6) / own / 1e3
  c(
    microseconds = own,
    libtorch = torch,
    times_as_fast = torch / own,
    gigaflops = gigaflops,
    share_of_peak = gigaflops / peak
  )
})
show_table(paste("A training step, where the peak is", round(peak), "gigaflops"), t(steps), 2)
