#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/models/network_model.h"

namespace tlnp {

struct TorchSettings {
  std::string program;  // The worker's path.
  std::string module;   // The bytes of a TorchScript file. If empty, the next three describe it.
  std::vector<uint64_t> hidden_units;
  std::string activation;
  double dropout;
  std::string device;
};

// LibTorch computes scores and gradients only. The loss, the optimizer and everything above them
// are those of the built-in networks.
std::unique_ptr<NetworkModel> torch_model(size_t columns, const TorchSettings& settings,
                                          Context& context);

}  // namespace tlnp
