#pragma once

#include <vector>

#include "core/models/boost/tree_grower.h"

namespace tlnp {

// Grows trees whose every level takes the best of all cuts in a sample of the columns, or the split
// of the target's rows from the sources'.
class GreedyGrower final : public Grower {
 public:
  // `first_source_row` has the bins of the first source row, or is null to never split by domain.
  GreedyGrower(const Bins& bins, size_t depth, float ridge, float learning_rate,
               const uint8_t* first_source_row);

 private:
  Split split_leaves(const std::vector<TreeRow>& rows, size_t leaves, Random& random) override;
  void fill_histograms(const std::vector<TreeRow>& rows, size_t leaves, size_t first_place);
  void add_gains(size_t leaf, float* gains);
  float split_by_domain(const std::vector<TreeRow>& rows, size_t leaves);

  std::vector<LeafSums> histograms_;  // By leaf, bin and place.
};

}  // namespace tlnp
