#pragma once

#include <cstddef>
#include <vector>

#include "core/data/tiles.h"

namespace tlnp {

// Rows of one class and domain, in random order. A group starts on a tile of its own, so a slot
// (a row's place in the tiles) may be padding.
struct Group {
  size_t first_slot;
  size_t rows;
  bool abnormal;

  size_t end_slot() const { return first_slot + rows; }
};

// Groups come in pairs, normal then abnormal: the target's first, then each source's.
constexpr size_t kTargetNormal = 0;
constexpr size_t kTargetAbnormal = 1;
constexpr size_t kFirstSourceGroup = 2;

using Groups = std::vector<Group>;

inline Groups lay_out_groups(const std::vector<size_t>& sizes) {
  Groups groups;
  size_t slot = 0;
  for (const size_t rows : sizes) {
    groups.push_back({slot, rows, groups.size() % 2 == 1});
    slot += tiles_for(rows) * kTileRows;
  }
  return groups;
}

inline size_t source_abnormal_rows(const Groups& groups) {
  size_t rows = 0;
  for (size_t g = kFirstSourceGroup; g < groups.size(); ++g) {
    if (groups[g].abnormal) rows += groups[g].rows;
  }
  return rows;
}

}  // namespace tlnp
