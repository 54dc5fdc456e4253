#include "core/models/boost/tree_grower.h"

#include <algorithm>

namespace tlnp {

Grower::Grower(const Bins& bins, size_t depth, float ridge, float learning_rate)
    : bins_(bins),
      depth_(depth),
      ridge_(ridge),
      learning_rate_(learning_rate),
      leaves_(size_t{1} << depth) {}

void Grower::grow(std::vector<TreeRow>& rows, Random& random, float* tree) {
  split(rows, random, tree);
  float* value = tree + 2 * depth_;
  for (const LeafSums& leaf : leaves_) {
    *value++ = -learning_rate_ * leaf.slope / (std::max(leaf.curvature, 0.0F) + ridge_);
  }
}

RandomGrower::RandomGrower(const Bins& bins, size_t depth, size_t splits, float ridge,
                           float learning_rate)
    : Grower(bins, depth, ridge, learning_rate),
      splits_(splits),
      histograms_(leaves_.size() / 2, kHistogramSize / kTileRows) {}

RandomGrower::Split RandomGrower::split_leaves(const std::vector<TreeRow>& rows, size_t leaves,
                                               Random& random) {
  Split best;
  float best_gain = 0;
  for (size_t tried = 0; tried < splits_; tried += kSplitsAtOnce) {
    SplitTrial trial{random.below(bins_.columns()), {}, {}};
    uint64_t bits = 0;
    for (size_t lane = 0; lane < kSplitsAtOnce; ++lane, bits >>= 16U) {
      if (lane % 4 == 0) bits = random.next();
      const size_t cuts = bins_.at(trial.first_place + lane).cut_count;
      trial.bins[lane] = static_cast<int32_t>(((bits & 0xFFFFU) * cuts) >> 16U);
    }
    kernels().try_splits(rows.data(), rows.size(), leaves_.data(), leaves, ridge_,
                         histograms_.data(), trial);
    const float* gain =
        std::max_element(trial.gains, trial.gains + std::min(kSplitsAtOnce, splits_ - tried));
    if (tried > 0 && !(*gain > best_gain)) continue;
    const auto lane = static_cast<size_t>(gain - trial.gains);
    best_gain = *gain;
    best = {trial.first_place + lane, static_cast<size_t>(trial.bins[lane])};
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      const float* high = histograms_.tile(leaf) + lane;
      leaves_[leaves + leaf] = {high[0], high[kSplitsAtOnce]};
    }
  }
  return best;
}

void RandomGrower::split(std::vector<TreeRow>& rows, Random& random, float* levels) {
  LeafSums root{0, 0};
  for (const TreeRow& row : rows) root = {root.slope + row.slope, root.curvature + row.curvature};
  leaves_[0] = root;

  for (size_t level = 0; level < depth_; ++level) {
    const size_t leaves = size_t{1} << level;
    const auto [place, bin] = split_leaves(rows, leaves, random);
    levels[2 * level] = static_cast<float>(bins_.at(place).index);
    levels[2 * level + 1] = bins_.at(place).cuts[bin];
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      leaves_[leaf].slope -= leaves_[leaves + leaf].slope;
      leaves_[leaf].curvature -= leaves_[leaves + leaf].curvature;
    }
    if (level + 1 == depth_) break;
    for (TreeRow& row : rows) row.leaf += static_cast<uint32_t>(row.bins[place] > bin) << level;
  }
}

}  // namespace tlnp
