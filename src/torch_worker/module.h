#pragma once

#include <torch/script.h>

#include <string>
#include <vector>

#include "core/models/torch/protocol.h"

namespace tlnp::worker {

struct Architecture {
  int64_t columns;
  std::vector<uint64_t> hidden_units;
  std::string activation;
  double dropout;
};

// A TorchScript module whose parameters and buffers are views of one flat vector.
class Module {
 public:
  // Builds the architecture if `file` is empty. Throws if the module is no score of its columns.
  Module(const Architecture& architecture, const std::string& file, const std::string& device);

  const protocol::Loaded& layout() const { return layout_; }

  // A file's own weights, or random ones for a built network. Also seeds dropout.
  at::Tensor initial(uint64_t seed);

  void set_parameters(const at::Tensor& values);
  at::Tensor score(const at::Tensor& rows);
  at::Tensor forward(const at::Tensor& rows);

  // For the last forward(): the gradient, followed by the buffers.
  at::Tensor backward(const at::Tensor& slopes);

 private:
  void flatten();
  void check_scores();
  at::Tensor run(const at::Tensor& rows, bool training);

  int64_t columns_;
  bool built_;
  at::Device device_;
  torch::jit::Module module_;
  bool training_ = true;
  std::vector<at::Tensor> trained_;
  protocol::Loaded layout_{};
  at::Tensor flat_, original_, last_scores_;
};

}  // namespace tlnp::worker
