#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "core/data/groups.h"
#include "core/data/tiles.h"

namespace tlnp {

// Rows of one group that share `weight` equally.
struct Stratum {
  std::vector<uint32_t> slots;  // Increasing.
  bool abnormal;
  double weight;
};

// One training: minimise the weighted loss plus `penalty_scale` times the model's penalty.
struct Problem {
  std::vector<Stratum> strata;
  uint64_t seed = 0;
  double penalty_scale = 1;
};

// One weight per group. Every method is a choice of these.
using GroupWeights = std::vector<double>;

// The rows [first, second) of a group, by its index, that a training must not see.
using HeldOut = std::function<std::pair<size_t, size_t>(size_t group)>;

Problem make_problem(const Groups& groups, const GroupWeights& weights, uint64_t seed,
                     const HeldOut& held_out = nullptr);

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
