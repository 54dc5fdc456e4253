module <- function(name) test_path("fixtures", paste0(name, ".pt"))
brief <- tlnp_control(
  epochs = 10,
  lambda_source = 1,
  folds = 2,
  learning_rate = 0.03,
  batch_size = 128
)

test_that("without LibTorch, model_torch() says how to get it", {
  local_mocked_bindings(worker_path = function() "")
  expect_false(tlnp_has_torch())
  expect_error(model_torch(), "libtorch-dev", class = "tlnp_error_torch")
})

skip_if_not(tlnp_has_torch(), "built without LibTorch")
rows <- few_rows()

test_that("from equal weights and batches, LibTorch and the built-in network agree", {
  data <- core_rows(normal = 300, abnormal = 50, columns = 6)
  train <- function(model, start = numeric()) {
    descend(data, model, "exponential", start, penalty = 0.01, epochs = 3, batch_size = 64)
  }
  built_in <- train(model_mlp(c(12, 5)))
  torch <- train(model_torch(hidden_units = c(12, 5)), built_in$start)
  expect_equal(torch[c("cost", "gradient")], built_in[c("cost", "gradient")], tolerance = 1e-6)
  expect_equal(torch[c("end", "curve")], built_in[c("end", "curve")], tolerance = 1e-4)
})

test_that("a TorchScript file trains, and the fit outlives it", {
  path <- withr::local_tempfile()
  file.copy(module("network"), path)
  fit <- fit_rows(rows, model = model_torch(path), control = brief)
  unlink(path)
  expect_lt(tlnp_evaluate(fit, rows$test)$matched_type2, 0.5)
  expect_identical(score_in_new_process(fit, rows$test), scores_of(fit, rows$test))
  expect_equal(scores_of(fit, rows$test[9, ]), scores_of(fit, rows$test)[9], tolerance = 1e-5)
  again <- fit_rows(rows, model = model_torch(module("network")), control = brief)
  expect_identical(again$program, fit$program)
  # The batch statistics come last, and start at means of 0 and variances of 1.
  statistics <- utils::tail(step_of(fit, "model 1")$arrays$parameters[[1]], 12)
  expect_true(all(statistics != rep(0:1, each = 6)))
})

test_that("built networks and modules with a method per mode work with the methods", {
  cases <- list(
    paper = model_torch(hidden_units = c(8, 4), activation = "gelu", dropout = 0.1),
    paper_variance = model_torch(hidden_units = 8, activation = "tanh"),
    pooled_threshold = model_torch(module("by-mode")),
    tlod = list(model_torch(hidden_units = 8, activation = "silu"), model_linear())
  )
  for (method in names(cases)) {
    fit <- ignoring_unread(fit_rows(
      rows,
      method = method,
      model = cases[[method]],
      control = brief
    ))
    expect_lt(tlnp_evaluate(fit, rows$test)$matched_type2, 0.55)
  }
})

test_that("unusable modules get errors that say why", {
  fails <- function(name, pattern, data = rows) {
    expect_error(
      fit_rows(data, model = model_torch(module(name))),
      pattern,
      class = "tlnp_error_core"
    )
  }
  fails("state-dict", "state_dict")
  fails("network", "width must\\s+be\\s+3", lapply(rows, `[`, -1))
  fails("embeds", "embedding\\s+needs\\s+whole")
  fails("doubles", "single\\s+precision")
  fails("exported", "torch.export")
  fails("two-outputs", "one output per\\s+row")
  fails("unknown-operator", "operator that this LibTorch lacks")
  fails("traced-dropout", "random in eval mode")
  expect_error(model_torch(module("absent")), "is none")
  expect_error(model_torch(module("network"), dropout = 0.1), "not both")
})

test_that("an embedding works on a column of codes that is not scaled", {
  coded <- each_frame(rows, function(frame) transform(frame, x1 = (x1 > 0) + (x1 > 1)))
  control <- tlnp_control(scale_columns = 2:4, epochs = 30)
  fit <- fit_rows(
    coded,
    model = model_torch(module("embeds")),
    method = "pooled_np",
    control = control
  )
  expect_gt(stats::sd(scores_of(fit, transform(coded$test[rep(1, 3), ], x1 = 0:2))), 0)
})

test_that("a device that is absent is an error", {
  withr::local_envvar(CUDA_VISIBLE_DEVICES = "-1")
  expect_error(fit_rows(rows, model = model_torch(device = "cuda")), "No CUDA device")
})

test_that("R survives an interrupt or a crash in LibTorch, and no worker is left", {
  skip_on_os("mac")
  endless <- call("model_torch", normalizePath(module("endless")))
  session <- start_endless_fit(endless)
  expect_length(ps::ps_children(session$handle), 1)
  expect_identical(interrupt_fit(session), "interrupted")
  expect_length(ps::ps_children(session$handle), 0)

  session <- start_endless_fit(endless)
  ps::ps_send_signal(ps::ps_children(session$handle)[[1]], ps::signals()$SIGKILL)
  result <- result_of(session)
  expect_match(result, "stopped unexpectedly")
  expect_length(ps::ps_children(session$handle), 0)
})
