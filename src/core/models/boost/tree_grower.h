#pragma once

#include <cstdint>
#include <vector>

#include "core/models/boost/bins.h"
#include "core/runtime/random.h"

namespace tlnp {

// A training row as the next tree sees it.
struct TreeRow {
  const uint8_t* bins;
  float slope, curvature;
};

// Grows trees level by level, each on a random subset of the columns. It holds one thread's
// buffers.
class TreeGrower {
 public:
  TreeGrower(const Bins& bins, size_t depth, float ridge, float learning_rate);

  // Writes tree_size(depth) values.
  void grow(const std::vector<TreeRow>& rows, Random& random, float* tree);

 private:
  struct Split {
    size_t block, lane, bin;
  };

  float* histogram(size_t block, size_t leaf);
  size_t column_of(const Split& split) const;
  void fill_histograms(const std::vector<TreeRow>& rows, size_t first_leaf, size_t leaves);
  Split best_split(size_t leaves);
  void apply_split(const std::vector<TreeRow>& rows, const Split& split, size_t level);

  const Bins& bins_;
  size_t depth_;
  float ridge_, learning_rate_;
  size_t blocks_;                // Of 16 columns each.
  std::vector<size_t> columns_;  // Those of the current tree come first.
  std::vector<float> histograms_;
  std::vector<uint8_t> leaf_of_row_;
  std::vector<uint32_t> moved_;  // The rows whose histograms are to be filled.
};

}  // namespace tlnp
