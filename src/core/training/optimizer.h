#pragma once

#include <cstddef>

#include "core/kernels/kernels.h"
#include "core/training/network.h"

namespace tlnp {

enum class OptimizerKind { kSgd, kAdam, kRmsprop };

struct OptimizerSettings {
  OptimizerKind kind;
  double learning_rate;
  double first_decay;   // SGD's momentum, or Adam's first beta.
  double second_decay;  // RMSprop's smoothing, or Adam's second beta.
};

class Optimizer {
 public:
  Optimizer(const OptimizerSettings& settings, size_t size)
      : settings_(settings), first_(size), second_(size) {}

  void step(double rate, const Parameters& gradient, Parameters& parameters) {
    kernels().moment_step(next_step(rate), gradient.data(), gradient.size(), first_.data(),
                          second_.data(), parameters.data());
  }

 private:
  MomentStep next_step(double rate) {
    constexpr float kOffset = 1e-8F;
    const auto plain_rate = static_cast<float>(rate);
    const auto first = static_cast<float>(settings_.first_decay);
    const auto second = static_cast<float>(settings_.second_decay);
    if (settings_.kind == OptimizerKind::kSgd) return {plain_rate, first, 1, 1, 0, 1};
    if (settings_.kind == OptimizerKind::kRmsprop) return {plain_rate, 0, 1, second, 1, kOffset};
    first_power_ *= first;
    second_power_ *= second;
    return {static_cast<float>(rate / (1 - first_power_)), first,  1 - first, second,
            static_cast<float>(1 / (1 - second_power_)),   kOffset};
  }

  OptimizerSettings settings_;
  Parameters first_, second_;
  double first_power_ = 1, second_power_ = 1;
};

}  // namespace tlnp
