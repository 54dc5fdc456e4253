#' A LibTorch network
#'
#' Trains a TorchScript module, or a deep network built from the arguments. LibTorch computes scores
#' and gradients in a process of its own, on one thread, so R survives its crash. The loss,
#' optimizer, schedule and early stopping are those of [tlnp_control()].
#'
#' **A TorchScript file is code**, and so is a detector that holds one. Use only files that you
#' trust. `vignette("your-own-model")` shows how to write one, and how to install tlnp with
#' LibTorch. The detector keeps the module and its trained weights as bytes, so the file may go.
#'
#' `device = "cuda"` has not been tested on a GPU. LibTorch models are not available on Windows.
#'
#' @param path `NULL`, or the path of a TorchScript file. The module takes a float matrix of encoded
#'   rows and returns one output per row. Every training starts from its saved weights.
#' @param hidden_units Without `path`, whole numbers: the width of each hidden layer.
#' @param activation `"relu"`, `"gelu"`, `"silu"`, `"elu"`, `"tanh"` or `"sigmoid"`.
#' @param dropout A number: the share of hidden units dropped in each training step.
#' @param device `"cpu"` or `"cuda"`, for training. A device that is absent is an error. Detectors
#'   score on the CPU, so they open on any machine with LibTorch.
#' @inheritParams models
#' @return `model_torch()` returns an object of class `tlnp_model`. `tlnp_has_torch()` returns
#'   whether this installation can use it.
#' @examplesIf tlnp_has_torch()
#' set.seed(1)
#' rows <- tlnp_simulate()
#' tlnp(y ~ ., rows$target, rows$source,
#'   method = "paper", model = model_torch(hidden_units = c(16, 8), dropout = 0.1),
#'   control = tlnp_control(lambda_source = c(0, 1), epochs = 10)
#' )
#' @export
model_torch <- function(
  path = NULL,
  hidden_units = c(32, 16),
  activation = "relu",
  dropout = 0,
  device = "cpu",
  penalty = NULL
) {
  check_string(path, null = TRUE)
  if (!is.null(path) && !(missing(hidden_units) && missing(activation) && missing(dropout))) {
    abort_tlnp("argument", "Give {.arg path} or describe a network, not both.")
  }
  model <- new_model(
    "torch",
    penalty,
    module = if (is.null(path)) raw() else read_module(path),
    hidden_units = check_count(hidden_units, "[1, 1e5]", size = NA)[is.null(path)],
    activation = check_choice(activation, c("relu", "gelu", "silu", "elu", "tanh", "sigmoid")),
    dropout = check_number(dropout, "[0, 1)"),
    device = check_choice(device, c("cpu", "cuda"))
  )
  torch_worker()
  model
}

#' @rdname model_torch
#' @export
tlnp_has_torch <- function() {
  nzchar(worker_path())
}

worker_path <- function() {
  system.file("bin", "tlnp-torch-worker", package = "tlnp")
}

torch_worker <- function() {
  if (!tlnp_has_torch()) {
    abort_tlnp(
      "torch",
      "This installation of tlnp was built without LibTorch.",
      i = "Install LibTorch, such as Debian's {.pkg libtorch-dev}, or set {.envvar LIBTORCH} to its
           folder. Then install tlnp again from source.",
      i = "{.fn model_mlp} needs no LibTorch."
    )
  }
  worker_path()
}

read_module <- function(path) {
  if (!utils::file_test("-f", path) || file.size(path) == 0) {
    abort_tlnp("argument", "{.arg path} must be a TorchScript file, and {.file {path}} is none.")
  }
  readBin(path, "raw", file.size(path))
}
