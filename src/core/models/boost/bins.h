#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/kernels/kernels.h"
#include "core/models/model.h"

namespace tlnp {

constexpr size_t kBins = 32;

// Every value of a training set as the number of its column's cuts that lie below it. A row holds
// the columns in a scrambled order that wraps around, so that any 16 adjacent places are a sample
// of the columns, and one load.
class Bins {
 public:
  struct Column {
    size_t index;
    size_t cut_count;
    std::array<float, kBins> cuts;  // The largest value of each bin. Infinite when not in use.
  };

  // Of the first `columns` of the set.
  Bins(const TrainingSet& set, size_t columns);

  size_t columns() const { return columns_; }
  const Column& at(size_t place) const { return places_[place]; }

  // The places of one row of a tile of the training set.
  const uint8_t* row(const float* tile, size_t row) const {
    return &bins_[(static_cast<size_t>(tile - first_value_) / set_columns_ + row) * places_.size()];
  }

 private:
  void fill_tile(TileSpan x, size_t tile);

  const float* first_value_;
  size_t set_columns_, columns_;
  std::vector<Column> places_;
  std::vector<uint8_t> bins_;
};

}  // namespace tlnp
