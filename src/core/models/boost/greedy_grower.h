#pragma once

#include <vector>

#include "core/models/boost/tree_grower.h"

namespace tlnp {

// Grows trees whose every level takes the best of all cuts in the tree's sample of the columns, or
// the split of the target's rows from the sources'.
//
// A level counts only the rows on the smaller side of the last split, and gets the other side by
// subtraction. So while a tree grows, bit l of a row's leaf says that it is on the smaller side.
class GreedyGrower final : public Grower {
 public:
  // `first_source_row` has the bins of the first source row, or is null to never split by domain.
  GreedyGrower(const Bins& bins, size_t depth, float ridge, float learning_rate,
               const uint8_t* first_source_row);

 private:
  // Adjacent places of a row, which are searched together.
  struct Window {
    size_t first_place;
    size_t bins;                         // The most that any of its columns has.
    std::vector<PackedSums> histograms;  // By leaf, bin and place.
    std::vector<uint8_t> row_bins;       // Of the tree's rows, side by side.
  };

  struct Split {
    const Window* window;  // Null for the split by domain.
    size_t place, bin;
    float gain;
  };

  void split(std::vector<TreeRow>& rows, Random& random, float* levels) override;
  void draw_windows(const std::vector<TreeRow>& rows, Random& random);
  float pack(const std::vector<TreeRow>& rows);
  void count(const std::vector<TreeRow>& rows, size_t counted, size_t first_leaf, size_t leaves);
  Split best_split(size_t leaves, float ridge) const;
  bool high_is_smaller(const Split& split, size_t leaves) const;

  bool is_source(const TreeRow& row) const {
    return first_source_row_ != nullptr && row.bins >= first_source_row_;
  }

  const uint8_t* first_source_row_;
  std::vector<Window> windows_;
  std::vector<PackedSums> packed_;     // Of each row.
  std::vector<PackedSums> by_domain_;  // For each leaf, of the target's rows and then the sources'.
  std::vector<uint32_t> smaller_side_;
};

}  // namespace tlnp
