#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data/groups.h"
#include "core/data/tiles.h"

namespace tlnp {

// Rows of one class, which share `weight` in proportion to their own weights.
struct Stratum {
  std::vector<uint32_t> slots;  // Increasing.
  std::vector<double> row_weights;
  bool abnormal;
  double weight;

  double total_row_weight() const;
};

// One training: minimise the weighted loss plus `penalty_scale` times the model's penalty.
struct Problem {
  std::vector<Stratum> strata;
  uint64_t seed = 0;
  double penalty_scale = 1;
};

// One weight per group. Every method is a choice of these.
using GroupWeights = std::vector<double>;

// The rows that a training must not see.
struct Unseen {
  size_t fold = kNoFold;
  size_t first_target = 0, end_target = SIZE_MAX;  // The target's abnormal rows outside these.
};

Problem make_problem(const Groups& groups, const GroupWeights& weights, uint64_t seed,
                     const Unseen& unseen = {});

// Makes one stratum of the sources' rows of each class, so that many small sources cost what one
// does. It keeps about `most_rows` of each, and a `turn` from 0 to 1 chooses which.
void pool_sources(Problem& problem, const Groups& groups, double most_rows, double turn);

// Moves `share` of each stratum into the result. A stratum too small to split stays whole, and
// appears in both.
std::vector<Stratum> split_off(std::vector<Stratum>& strata, double share);

// Tiles with a signed weight per row, as LossRows takes them. Rows outside the problem weigh 0.
struct WeightedTiles {
  std::vector<const float*> tiles;
  std::vector<float> weights;

  TileSpan span() const { return {tiles.data(), tiles.size()}; }
};

WeightedTiles weigh_tiles(TileSpan x, const std::vector<Stratum>& strata);

}  // namespace tlnp
