#pragma once

#include <vector>

#include "core/models/boost/bins.h"
#include "core/runtime/random.h"

namespace tlnp {

// Grows trees level by level. Each level takes the best of some random splits: with a few dozen
// abnormal rows that generalises better than the best of all. It holds one thread's buffers.
class TreeGrower {
 public:
  TreeGrower(const Bins& bins, size_t depth, size_t splits, float ridge, float learning_rate);

  // Writes tree_size(depth) values. The rows' leaves must start at 0.
  void grow(std::vector<TreeRow>& rows, Random& random, float* tree);

 private:
  struct Split {
    size_t place = 0, bin = 0;
  };

  // The best split of the first `leaves` leaves. It leaves the sums of their high sides after them.
  Split split_leaves(const std::vector<TreeRow>& rows, size_t leaves, Random& random);

  const Bins& bins_;
  size_t depth_, splits_;
  float ridge_, learning_rate_;
  std::vector<LeafSums> leaves_;
  TileMatrix histograms_;
};

}  // namespace tlnp
