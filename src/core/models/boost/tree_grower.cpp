#include "core/models/boost/tree_grower.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace tlnp {
namespace {

using Pair = float __attribute__((vector_size(8)));

constexpr size_t kColumnsPerBlock = 64;  // A tree searches 16 columns for every 64.
constexpr size_t kMostBlocks = 16;
constexpr size_t kLastBin = kHistogramSize - kBinSize;

}  // namespace

TreeGrower::TreeGrower(const Bins& bins, size_t depth, float ridge, float learning_rate)
    : bins_(bins),
      depth_(depth),
      ridge_(ridge),
      learning_rate_(learning_rate),
      blocks_(std::clamp<size_t>(bins.columns() / kColumnsPerBlock, 1, kMostBlocks)),
      columns_(bins.columns()),
      histograms_((blocks_ << (depth - 1)) * kHistogramSize + 1) {
  std::iota(columns_.begin(), columns_.end(), 0);
}

float* TreeGrower::histogram(size_t block, size_t leaf) {
  return &histograms_[((block << (depth_ - 1)) + leaf) * kHistogramSize];
}

size_t TreeGrower::column_of(const Split& split) const {
  return columns_[split.block * kHistogramColumns + split.lane];
}

// Fills the histograms of `leaves` leaves from the moved rows, whatever their latest split.
void TreeGrower::fill_histograms(const std::vector<TreeRow>& rows, size_t first_leaf,
                                 size_t leaves) {
  const size_t lanes = std::min(columns_.size(), kHistogramColumns);
  for (size_t block = 0; block < blocks_; ++block) {
    float* first = histogram(block, first_leaf);
    std::fill_n(first, leaves * kHistogramSize, 0.0F);
    const size_t* columns = &columns_[block * kHistogramColumns];
    for (const uint32_t i : moved_) {
      const uint8_t* bins = rows[i].bins;
      const Pair terms{rows[i].slope, rows[i].curvature};
      float* sums = first + (leaf_of_row_[i] & (leaves - 1)) * kHistogramSize;
#pragma GCC unroll 4
      for (size_t lane = 0; lane < lanes; ++lane) {
        float* cell = sums + bins[columns[lane]] * kBinSize + 2 * lane;
        Pair sum;
        std::memcpy(&sum, cell, sizeof sum);
        sum += terms;
        std::memcpy(cell, &sum, sizeof sum);
      }
    }
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      kernels().accumulate_bins(first + leaf * kHistogramSize);
    }
  }
}

TreeGrower::Split TreeGrower::best_split(size_t leaves) {
  const size_t lanes = std::min(columns_.size(), kHistogramColumns);
  Split best{0, 0, kBins - 1};
  float best_gain = 0;
  for (size_t block = 0; block < blocks_; ++block) {
    alignas(64) float gains[kHistogramSize] = {};
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      kernels().add_split_gains(histogram(block, leaf), ridge_, gains);
    }
    for (size_t lane = 0; lane < lanes; ++lane) {
      for (size_t bin = 0; bin < kBins; ++bin) {
        const float gain = gains[bin * kBinSize + 2 * lane];
        if (gain <= best_gain) continue;
        best_gain = gain;
        best = {block, lane, bin};
      }
    }
  }
  return best;
}

// Only the smaller side is summed. The other is its parent less that.
void TreeGrower::apply_split(const std::vector<TreeRow>& rows, const Split& split, size_t level) {
  const size_t column = column_of(split);
  const size_t leaves = size_t{1} << level;
  size_t high_rows = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto high = static_cast<size_t>(rows[i].bins[column] > split.bin);
    leaf_of_row_[i] |= static_cast<uint8_t>(high << level);
    high_rows += high;
  }
  const auto moved_side = static_cast<size_t>(2 * high_rows <= rows.size());
  moved_.resize(rows.size());
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    moved_[count] = static_cast<uint32_t>(i);
    count += static_cast<size_t>(static_cast<size_t>(leaf_of_row_[i] >> level) == moved_side);
  }
  moved_.resize(count);
  fill_histograms(rows, leaves, leaves);
  for (size_t block = 0; block < blocks_; ++block) {
    float* low = histogram(block, 0);
    float* high = histogram(block, leaves);
    kernels().add_scaled(-1, high, leaves * kHistogramSize, low);
    if (moved_side == 0) std::swap_ranges(low, high, high);
  }
}

void TreeGrower::grow(const std::vector<TreeRow>& rows, Random& random, float* tree) {
  random.draw_to_front(columns_, std::min(columns_.size(), blocks_ * kHistogramColumns));
  leaf_of_row_.assign(rows.size(), 0);
  moved_.resize(rows.size());
  std::iota(moved_.begin(), moved_.end(), 0);
  fill_histograms(rows, 0, 1);

  Split split{};
  for (size_t level = 0; level < depth_; ++level) {
    split = best_split(size_t{1} << level);
    tree[2 * level] = static_cast<float>(column_of(split));
    tree[2 * level + 1] = bins_.cut(column_of(split), split.bin);
    if (level + 1 < depth_) apply_split(rows, split, level);
  }

  const auto newton_step = [&](float slope, float curvature) {
    return -learning_rate_ * slope / (std::max(curvature, 0.0F) + ridge_);
  };
  const size_t parents = size_t{1} << (depth_ - 1);
  float* leaves = tree + 2 * depth_;
  for (size_t parent = 0; parent < parents; ++parent) {
    const float* sums = histogram(split.block, parent) + 2 * split.lane;
    const float* low = sums + split.bin * kBinSize;
    const float* all = sums + kLastBin;
    leaves[parent] = newton_step(low[0], low[1]);
    leaves[parents + parent] = newton_step(all[0] - low[0], all[1] - low[1]);
  }
}

}  // namespace tlnp
