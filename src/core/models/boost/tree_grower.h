#pragma once

#include <limits>
#include <vector>

#include "core/models/boost/bins.h"
#include "core/runtime/random.h"

namespace tlnp {

// The cut of a split by domain. It sends every row to the target's side.
constexpr float kDomainCut = std::numeric_limits<float>::max();

// Grows trees level by level. It holds one thread's buffers.
class Grower {
 public:
  virtual ~Grower() = default;

  // Writes tree_size(depth) values. The rows' leaves must start at 0.
  void grow(std::vector<TreeRow>& rows, Random& random, float* tree);

 protected:
  Grower(const Bins& bins, size_t depth, float ridge, float learning_rate);

  // Writes each level's column and cut, and leaves each leaf's sums in `leaves_`.
  virtual void split(std::vector<TreeRow>& rows, Random& random, float* levels) = 0;

  const Bins& bins_;
  size_t depth_;
  float ridge_, learning_rate_;
  std::vector<LeafSums> leaves_;
};

// Each level takes the best of some random splits: with a few dozen abnormal rows that generalises
// better than the best of all.
class RandomGrower final : public Grower {
 public:
  RandomGrower(const Bins& bins, size_t depth, size_t splits, float ridge, float learning_rate);

 private:
  struct Split {
    size_t place = 0, bin = 0;
  };

  void split(std::vector<TreeRow>& rows, Random& random, float* levels) override;
  // The best split of the first `leaves` leaves. It leaves the sums of their high sides after them.
  Split split_leaves(const std::vector<TreeRow>& rows, size_t leaves, Random& random);

  size_t splits_;
  TileMatrix histograms_;
};

}  // namespace tlnp
