#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/kernels/kernels.h"
#include "core/models/model.h"

namespace tlnp {

// Every value of a training set as the number of its column's cuts that lie below it.
class Bins {
 public:
  explicit Bins(const TrainingSet& set);

  // The largest value in a bin. Infinite for the last one in use and those after it.
  float cut(size_t column, size_t bin) const { return cuts_[column][bin]; }

  // The bins of the 16 rows of a tile of the training set, row by row.
  const uint8_t* of_tile(const float* tile) const {
    return &bins_[static_cast<size_t>(tile - first_value_)];
  }

  size_t columns() const { return cuts_.size(); }

 private:
  const float* first_value_;
  std::vector<std::array<float, kBins>> cuts_;
  std::vector<uint8_t> bins_;
};

}  // namespace tlnp
