#include "core/training/problem.h"

#include <algorithm>
#include <cmath>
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

void pool_sources(Problem& problem, const Groups& groups, double most_rows, double turn) {
  constexpr double kGoldenRatio = 0.6180339887498949;  // Spreads the kept tiles evenly.
  std::vector<Stratum>& strata = problem.strata;
  const auto first = std::find_if(strata.begin(), strata.end(), [&](const Stratum& stratum) {
    return stratum.slots[0] >= groups[kTargetAbnormal].end_slot();
  });
  const std::vector<Stratum> sources(std::make_move_iterator(first),
                                     std::make_move_iterator(strata.end()));
  strata.erase(first, strata.end());
  for (const bool abnormal : {false, true}) {
    double rows = 0;
    for (const Stratum& source : sources) {
      if (source.abnormal == abnormal) rows += static_cast<double>(source.slots.size());
    }
    Stratum pool{{}, {}, abnormal, 0};
    double phase = turn;
    for (const Stratum& source : sources) {
      if (source.abnormal != abnormal) continue;
      pool.weight += source.weight;
      const double scale = source.weight / source.total_row_weight();
      for (size_t tile = 0; tile < source.slots.size(); tile += kTileRows) {
        phase += kGoldenRatio;
        if ((phase - std::floor(phase)) * rows >= most_rows) continue;
        for (size_t i = tile; i < std::min(tile + kTileRows, source.slots.size()); ++i) {
          pool.slots.push_back(source.slots[i]);
          pool.row_weights.push_back(scale * source.row_weights[i]);
        }
      }
    }
    if (!pool.slots.empty()) strata.push_back(std::move(pool));
  }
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
