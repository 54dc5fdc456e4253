#include "torch_worker/module.h"

#include <ATen/Context.h>
#include <torch/csrc/autograd/autograd.h>

#include <cmath>
#include <sstream>
#include <stdexcept>

namespace tlnp::worker {
namespace {

// LibTorch's text without its C++ backtrace.
std::string reason(const std::exception& error) {
  const std::string text = error.what();
  return "\nLibTorch said: " + text.substr(0, text.find("\nException raised from"));
}

at::Device find_device(const std::string& name) {
  if (name == "cuda" && !at::hasCUDA()) {
    throw std::runtime_error(
        "No CUDA device is available to this LibTorch. Use device = \"cpu\", or install tlnp again "
        "with LIBTORCH set to a CUDA build.");
  }
  return {name};
}

torch::jit::Module build(const Architecture& architecture) {
  torch::jit::Module module("Network");
  module.register_attribute("training", c10::BoolType::get(), true);
  std::ostringstream source;
  source << std::fixed << "def forward(self, x):\n";
  int64_t inputs = architecture.columns;
  for (size_t l = 0; l <= architecture.hidden_units.size(); ++l) {
    const bool hidden = l < architecture.hidden_units.size();
    const int64_t outputs = hidden ? static_cast<int64_t>(architecture.hidden_units[l]) : 1;
    module.register_parameter("weight" + std::to_string(l), at::zeros({outputs, inputs}), false);
    module.register_parameter("bias" + std::to_string(l), at::zeros({outputs}), false);
    source << "  x = torch.linear(x, self.weight" << l << ", self.bias" << l << ")\n";
    if (hidden) source << "  x = torch." << architecture.activation << "(x)\n";
    if (hidden && architecture.dropout > 0) {
      source << "  x = torch.dropout(x, " << architecture.dropout << ", self.training)\n";
    }
    inputs = outputs;
  }
  module.define(source.str() + "  return x\n");
  for (at::Tensor parameter : module.parameters()) parameter.requires_grad_(true);
  return module;
}

// Straight onto the device, as a traced module's constants cannot be moved later.
torch::jit::Module load(const std::string& file, at::Device device) {
  std::istringstream stream(file);
  try {
    return torch::jit::load(stream, device);
  } catch (const std::exception& error) {
    if (reason(error).find("Unknown builtin op") != std::string::npos) {
      throw std::runtime_error(
          "The module uses an operator that this LibTorch lacks. Install tlnp again with LIBTORCH "
          "set to a newer one, or write the module without that operator." +
          reason(error));
    }
    if (file.find("serialized_exported_program") != std::string::npos ||
        file.find("archive_format") != std::string::npos) {
      throw std::runtime_error(
          "The file is a .pt2 archive from torch.export, which LibTorch cannot train. Save the "
          "model with torch.jit.script(model).save(path).");
    }
    throw std::runtime_error(
        "The file is not a TorchScript module. A state_dict from torch.save() holds weights but no "
        "model: save with torch.jit.script(model).save(path)." +
        reason(error));
  }
}

// The remedy for an error of the module's own, where its text shows the cause.
std::string remedy(const std::string& text, int64_t columns) {
  const auto says = [&](const char* words) { return text.find(words) != std::string::npos; };
  if (says("cannot be multiplied") || says("size mismatch")) {
    return " Its input width must be " + std::to_string(columns) + ".";
  }
  if (says("embedding(")) {
    return " An embedding needs whole numbers in its range, and the columns are scaled floats. "
           "Pass "
           "the codes as a numeric column, and leave it out of `scale_columns`.";
  }
  if (says("Double") || says("dtype")) {
    return " Rows and parameters are in single precision. Take the casts to other types out of it.";
  }
  return "";
}

}  // namespace

Module::Module(const Architecture& architecture, const std::string& file, const std::string& device)
    : columns_(architecture.columns),
      built_(file.empty()),
      device_(find_device(device)),
      module_(built_ ? build(architecture) : load(file, device_)) {
  flatten();
  check_scores();
}

void Module::flatten() {
  const at::NoGradGuard no_gradient;
  for (const bool weights : {true, false}) {
    for (const at::Tensor& parameter : module_.parameters()) {
      const auto tied = [&](const at::Tensor& other) { return other.is_same(parameter); };
      if ((parameter.dim() > 1) != weights || !parameter.requires_grad() ||
          std::any_of(trained_.begin(), trained_.end(), tied)) {
        continue;
      }
      trained_.push_back(parameter);
      layout_.trained += parameter.numel();
    }
    if (weights) layout_.weights = layout_.trained;
  }
  if (trained_.empty()) {
    throw std::runtime_error(
        "The module has no parameter to train. Save it without freezing it, and with "
        "requires_grad set.");
  }

  // Tensor by tensor, as Module::to() would also turn integer buffers into floats.
  const auto move = [&](const at::Tensor& tensor) {
    tensor.set_data(
        tensor.to(device_, tensor.is_floating_point() ? at::kFloat : tensor.scalar_type()));
  };
  for (const at::Tensor& parameter : module_.parameters()) move(parameter);
  std::vector<at::Tensor> stored = trained_;
  for (const at::Tensor& buffer : module_.buffers()) {
    move(buffer);
    if (buffer.is_floating_point() && buffer.isfinite().all().item<bool>())
      stored.push_back(buffer);
  }
  std::vector<at::Tensor> pieces;
  pieces.reserve(stored.size());
  for (const at::Tensor& tensor : stored) pieces.push_back(tensor.reshape({-1}));
  flat_ = at::cat(pieces);
  original_ = flat_.cpu().clone();
  for (const at::Tensor& tensor : stored) {
    const auto first = static_cast<int64_t>(layout_.size);
    tensor.set_data(flat_.narrow(0, first, tensor.numel()).view(tensor.sizes()));
    layout_.size += tensor.numel();
  }
}

void Module::check_scores() {
  constexpr int64_t kRows = 64;
  // From 0 to 1, which is a valid index too if the module casts a column to one.
  const at::Tensor rows = at::rand({kRows, columns_});
  const at::Tensor scores = score(rows);
  if (!at::allclose(scores, score(rows), 1e-5, 1e-6, true)) {
    throw std::runtime_error(
        "The module's scores are random in eval mode, so no threshold would hold. Tracing keeps "
        "dropout on: use torch.jit.script(), or call eval() before tracing.");
  }
  const at::Tensor some = score(rows.narrow(0, 0, kRows / 4));
  if (!at::allclose(scores.narrow(0, 0, kRows / 4), some, 1e-3, 1e-4, true)) {
    throw std::runtime_error(
        "The module's score for a row depends on the other rows in eval mode, so no threshold "
        "would hold. Tracing keeps batch statistics on: use torch.jit.script().");
  }
  set_parameters(original_);
}

at::Tensor Module::run(const at::Tensor& rows, bool training) {
  if (training != training_ && module_.hasattr("training")) module_.train(training);
  training_ = training;
  // The R package torch saves one method for each mode.
  const char* by_mode = training ? "trainforward" : "evalforward";
  const char* method = module_.find_method(by_mode) ? by_mode : "forward";
  c10::IValue output;
  try {
    output = module_.get_method(method)({rows.view({-1, columns_}).to(device_)});
  } catch (const std::exception& error) {
    throw std::runtime_error("The module failed on rows of " + std::to_string(columns_) +
                             " encoded columns." + remedy(error.what(), columns_) + reason(error));
  }
  if (!output.isTensor() || output.toTensor().numel() != rows.numel() / columns_) {
    throw std::runtime_error(
        "The module must return one tensor with one output per row. For a two-class module, "
        "return the abnormal output less the normal one.");
  }
  return output.toTensor().reshape({-1}).to(at::kFloat);
}

at::Tensor Module::initial(uint64_t seed) {
  at::manual_seed(seed >> 1U);
  if (!built_) return original_;
  const at::NoGradGuard no_gradient;
  const size_t layers = trained_.size() / 2;
  for (size_t i = 0; i < trained_.size(); ++i) {
    const double bound = 1 / std::sqrt(static_cast<double>(trained_[i % layers].size(1)));
    trained_[i].uniform_(-bound, bound);
  }
  return flat_.cpu();
}

void Module::set_parameters(const at::Tensor& values) {
  const at::NoGradGuard no_gradient;
  flat_.copy_(values);
}

at::Tensor Module::score(const at::Tensor& rows) {
  const at::NoGradGuard no_gradient;
  return run(rows, false).cpu();
}

at::Tensor Module::forward(const at::Tensor& rows) {
  last_scores_ = run(rows, true);
  return last_scores_.detach().cpu();
}

at::Tensor Module::backward(const at::Tensor& slopes) {
  std::vector<at::Tensor> pieces =
      torch::autograd::grad({last_scores_}, trained_, {slopes.to(device_)}, false, false, true);
  const at::NoGradGuard no_gradient;
  for (size_t i = 0; i < pieces.size(); ++i) {
    pieces[i] = (pieces[i].defined() ? pieces[i] : at::zeros_like(trained_[i])).reshape({-1});
  }
  pieces.push_back(flat_.slice(0, static_cast<int64_t>(layout_.trained)));
  return at::cat(pieces).cpu();
}

}  // namespace tlnp::worker
