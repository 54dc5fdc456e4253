#pragma once

#include "core/models/model.h"

namespace tlnp {

constexpr size_t kAllSplits = 0;

struct BoostSettings {
  size_t trees;
  size_t depth;
  size_t splits;  // Tried at each level, or kAllSplits.
  double learning_rate;
  size_t sample_rows;  // The rows that one tree is grown on, on average.
};

// Boosted histogram trees, by Newton steps on the weighted loss. The penalty is the ridge on the
// leaves.
std::unique_ptr<Model> boost_model(size_t columns, const BoostSettings& settings);

}  // namespace tlnp
