#include "core/training/problem.h"

#include <algorithm>
#include <numeric>

namespace tlnp {

double Stratum::total_row_weight() const {
  return std::accumulate(row_weights.begin(), row_weights.end(), 0.0);
}

Problem make_problem(const Groups& groups, const GroupWeights& weights, uint64_t seed,
                     const Unseen& unseen) {
  Problem problem{{}, seed};
  for (size_t g = 0; g < groups.size(); ++g) {
    if (weights[g] <= 0) continue;
    const Group& group = groups[g];
    const size_t first = g == kTargetAbnormal ? unseen.first_target : 0;
    const size_t end = g == kTargetAbnormal ? std::min(unseen.end_target, group.rows) : group.rows;
    Stratum stratum{{}, {}, group.abnormal, weights[g]};
    stratum.slots.reserve(group.rows);
    stratum.row_weights.reserve(group.rows);
    for (size_t row = first; row < end; ++row) {
      if (unseen.fold != kNoFold && group.folds[row] == unseen.fold) continue;
      stratum.slots.push_back(static_cast<uint32_t>(group.first_slot + row));
      stratum.row_weights.push_back(group.weights[row]);
    }
    if (!stratum.slots.empty()) problem.strata.push_back(std::move(stratum));
  }
  return problem;
}

std::vector<Stratum> split_off(std::vector<Stratum>& strata, double share) {
  std::vector<Stratum> taken = strata;
  for (size_t s = 0; s < strata.size(); ++s) {
    const auto count =
        static_cast<std::ptrdiff_t>(share * static_cast<double>(strata[s].slots.size()));
    if (count == 0) continue;
    const auto move_tail = [&](auto& from, auto& to) {
      to.assign(from.end() - count, from.end());
      from.erase(from.end() - count, from.end());
    };
    move_tail(strata[s].slots, taken[s].slots);
    move_tail(strata[s].row_weights, taken[s].row_weights);
  }
  return taken;
}

WeightedTiles weigh_tiles(TileSpan x, const std::vector<Stratum>& strata) {
  WeightedTiles weighted;
  for (const Stratum& stratum : strata) {
    const double size = stratum.weight / stratum.total_row_weight();
    const double* row_weight = stratum.row_weights.data();
    size_t open_tile = x.count;
    for (const uint32_t slot : stratum.slots) {
      if (slot / kTileRows != open_tile) {
        open_tile = slot / kTileRows;
        weighted.tiles.push_back(x.tiles[open_tile]);
        weighted.weights.resize(weighted.weights.size() + kTileRows);
      }
      weighted.weights[weighted.weights.size() - kTileRows + slot % kTileRows] =
          static_cast<float>((stratum.abnormal ? -size : size) * *row_weight++);
    }
  }
  return weighted;
}

}  // namespace tlnp
