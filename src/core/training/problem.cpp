#include "core/training/problem.h"

#include <numeric>

namespace tlnp {

Problem make_problem(const Groups& groups, const GroupWeights& weights, uint64_t seed,
                     const HeldOut& held_out) {
  Problem problem{{}, seed};
  for (size_t g = 0; g < groups.size(); ++g) {
    if (weights[g] <= 0) continue;
    const auto [first, end] = held_out ? held_out(g) : std::pair<size_t, size_t>{0, 0};
    std::vector<uint32_t> slots(groups[g].rows - (end - first));
    if (slots.empty()) continue;
    const auto gap = slots.begin() + static_cast<std::ptrdiff_t>(first);
    std::iota(slots.begin(), gap, static_cast<uint32_t>(groups[g].first_slot));
    std::iota(gap, slots.end(), static_cast<uint32_t>(groups[g].first_slot + end));
    problem.strata.push_back({std::move(slots), groups[g].abnormal, weights[g]});
  }
  return problem;
}

std::vector<Stratum> split_off(std::vector<Stratum>& strata, double share) {
  std::vector<Stratum> taken = strata;
  for (size_t s = 0; s < strata.size(); ++s) {
    std::vector<uint32_t>& slots = strata[s].slots;
    const auto count = static_cast<std::ptrdiff_t>(share * static_cast<double>(slots.size()));
    if (count == 0) continue;
    taken[s].slots.assign(slots.end() - count, slots.end());
    slots.erase(slots.end() - count, slots.end());
  }
  return taken;
}

WeightedTiles weigh_tiles(TileSpan x, const std::vector<Stratum>& strata) {
  WeightedTiles weighted;
  for (const Stratum& stratum : strata) {
    const double size = stratum.weight / static_cast<double>(stratum.slots.size());
    const auto weight = static_cast<float>(stratum.abnormal ? -size : size);
    size_t open_tile = x.count;
    for (const uint32_t slot : stratum.slots) {
      if (slot / kTileRows != open_tile) {
        open_tile = slot / kTileRows;
        weighted.tiles.push_back(x.tiles[open_tile]);
        weighted.weights.resize(weighted.weights.size() + kTileRows);
      }
      weighted.weights[weighted.weights.size() - kTileRows + slot % kTileRows] = weight;
    }
  }
  return weighted;
}

}  // namespace tlnp
