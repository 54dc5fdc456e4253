#pragma once

#include <cstddef>
#include <vector>

#include "core/data/tiles.h"

namespace tlnp {

constexpr size_t kTarget = 0;  // Sources count from 1.
constexpr size_t kNoFold = 0;  // Of a row that always trains. Folds count from 1.

// What the host has decided about one training row.
struct Row {
  size_t domain;
  bool abnormal;
  double weight;
  size_t fold;
};

// The rows of one class and domain. A group starts on a tile of its own, so a slot (a row's place
// in the tiles) may be padding.
struct Group {
  size_t domain;
  bool abnormal;
  size_t first_row = 0;  // In the host's table.
  size_t first_slot = 0;
  size_t rows = 0;
  std::vector<double> weights = {};  // Their mean is 1.
  std::vector<size_t> folds = {};
  bool has_folds = false;

  size_t end_slot() const { return first_slot + rows; }
  bool is_source_abnormal() const { return abnormal && domain != kTarget; }
};

// One group for each class of each domain, which may be empty.
using Groups = std::vector<Group>;

constexpr size_t group_index(size_t domain, bool abnormal) {
  return 2 * domain + (abnormal ? 1 : 0);
}
constexpr size_t kTargetNormal = group_index(kTarget, false);
constexpr size_t kTargetAbnormal = group_index(kTarget, true);

// A group's rows must be adjacent. Batches, validation sets and samples take them as they come, so
// they should be in random order, or else by fold.
Groups lay_out_groups(const std::vector<Row>& rows);

size_t source_abnormal_rows(const Groups& groups);

}  // namespace tlnp
