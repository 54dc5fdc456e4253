#include "core/models/boost/greedy_grower.h"

#include <algorithm>

namespace tlnp {
namespace {

constexpr size_t kPlaces = kSplitsAtOnce;  // Adjacent places of a row, which are searched together.
constexpr size_t kLeafSize = kBins * kPlaces;
constexpr size_t kMostWindows = 3;

float gain_of(const LeafSums& all, const LeafSums& high, float ridge) {
  const float low_slope = all.slope - high.slope;
  const float low_curvature = std::max(all.curvature - high.curvature, 0.0F);
  return high.slope * high.slope / (high.curvature + ridge) +
         low_slope * low_slope / (low_curvature + ridge);
}

}  // namespace

GreedyGrower::GreedyGrower(const Bins& bins, size_t depth, float ridge, float learning_rate,
                           const uint8_t* first_source_row)
    : Grower(bins, depth, ridge, learning_rate, first_source_row),
      histograms_(leaves_.size() / 2 * kLeafSize) {}

void GreedyGrower::fill_histograms(const std::vector<TreeRow>& rows, size_t leaves,
                                   size_t first_place) {
  std::fill_n(histograms_.begin(), leaves * kLeafSize, LeafSums{0, 0});
  for (const TreeRow row : rows) {
    LeafSums* sums = &histograms_[row.leaf * kLeafSize];
    const uint8_t* bins = row.bins + first_place;
#pragma GCC unroll 16
    for (size_t place = 0; place < kPlaces; ++place) {
      LeafSums& sum = sums[bins[place] * kPlaces + place];
      sum = {sum.slope + row.slope, sum.curvature + row.curvature};
    }
  }
}

// Turns each bin into the sums of itself and all above it, which are the high side of the cut
// below.
void GreedyGrower::add_gains(size_t leaf, float* __restrict gains) {
  LeafSums* __restrict sums = &histograms_[leaf * kLeafSize];
  const LeafSums all = leaves_[leaf];
  const float ridge = ridge_;
  for (size_t i = kLeafSize - kPlaces; i-- > kPlaces;) {
    sums[i] = {sums[i].slope + sums[i + kPlaces].slope,
               sums[i].curvature + sums[i + kPlaces].curvature};
  }
  for (size_t i = 0; i < kLeafSize - kPlaces; ++i)
    gains[i] += gain_of(all, sums[i + kPlaces], ridge);
}

float GreedyGrower::split_by_domain(const std::vector<TreeRow>& rows, size_t leaves) {
  LeafSums* high = &leaves_[leaves];
  std::fill_n(high, leaves, LeafSums{0, 0});
  for (const TreeRow& row : rows) {
    if (!is_source(row)) continue;
    high[row.leaf] = {high[row.leaf].slope + row.slope, high[row.leaf].curvature + row.curvature};
  }
  float gain = 0;
  for (size_t leaf = 0; leaf < leaves; ++leaf) gain += gain_of(leaves_[leaf], high[leaf], ridge_);
  return gain;
}

Grower::Split GreedyGrower::split_leaves(const std::vector<TreeRow>& rows, size_t leaves,
                                         Random& random) {
  Split best{0, 0, true};
  float best_gain = split_by_domain(rows, leaves);
  const size_t start = random.below(bins_.columns());
  // About half of the columns, as trees that see different ones average better.
  const size_t windows =
      std::clamp<size_t>((bins_.columns() + kPlaces) / (2 * kPlaces), 1, kMostWindows);
  for (size_t window = 0; window < windows; ++window) {
    const size_t first_place = (start + window * kPlaces) % bins_.columns();
    fill_histograms(rows, leaves, first_place);
    float gains[kLeafSize - kPlaces] = {};
    for (size_t leaf = 0; leaf < leaves; ++leaf) add_gains(leaf, gains);
    size_t found = kLeafSize;
    for (size_t i = 0; i < kLeafSize - kPlaces; ++i) {
      if (gains[i] > best_gain && i / kPlaces < bins_.at(first_place + i % kPlaces).cut_count) {
        best_gain = gains[i];
        found = i;
      }
    }
    if (found == kLeafSize) continue;
    best = {first_place + found % kPlaces, found / kPlaces};
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      leaves_[leaves + leaf] = histograms_[leaf * kLeafSize + found + kPlaces];
    }
  }
  return best;
}

}  // namespace tlnp
