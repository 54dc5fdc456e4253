#pragma once

// Scoring trees and searching their splits.

#include "core/kernels/generic/vector.h"

namespace tlnp {
namespace {

// Picks each row's leaf by blending, which is faster than a gather.
template <size_t Levels>
TLNP_INLINE Vec pick_leaf(const Vec* values, const Vec* cuts, const float* leaves) {
  if constexpr (Levels == 0) {
    return splat(*leaves);
  } else {
    const Vec low = pick_leaf<Levels - 1>(values, cuts, leaves);
    const Vec high = pick_leaf<Levels - 1>(values, cuts, leaves + (size_t{1} << (Levels - 1)));
    return values[Levels - 1] > cuts[Levels - 1] ? high : low;
  }
}

template <size_t Depth>
TLNP_INLINE void add_tree(const float* tree, TileSpan x, float* scores) {
  size_t offsets[Depth];
  Vec cuts[Depth];
  float leaves[size_t{1} << Depth];
  std::memcpy(leaves, tree + 2 * Depth, sizeof leaves);
  TLNP_UNROLL
  for (size_t level = 0; level < Depth; ++level) {
    offsets[level] = static_cast<size_t>(tree[2 * level]) * kTileRows;
    cuts[level] = splat(tree[2 * level + 1]);
  }
  for (size_t row = 0; row < x.rows(); row += kLanes) {
    const float* strip = x.tiles[row / kTileRows] + row % kTileRows;
    Vec values[Depth];
    TLNP_UNROLL
    for (size_t level = 0; level < Depth; ++level) values[level] = load(strip + offsets[level]);
    store(scores + row, load(scores + row) + pick_leaf<Depth>(values, cuts, leaves));
  }
}

template <size_t Depth = kDeepestTree>
TLNP_TARGET void add_trees(const float* trees, size_t count, size_t depth, TileSpan x,
                           float* scores) {
  if constexpr (Depth > 1) {
    if (depth < Depth) return add_trees<Depth - 1>(trees, count, depth, x, scores);
  }
  for (size_t i = 0; i < count; ++i) add_tree<Depth>(trees + i * tree_size(Depth), x, scores);
}

TLNP_INLINE void fill_histograms(const TreeRow* rows, size_t count, const SplitTrial& trial,
                                 float* histograms) {
  Bits cuts[kSplitsAtOnce / kLanes];
  std::memcpy(cuts, trial.bins, sizeof cuts);
  const size_t first_place = trial.first_place;
  for (size_t i = 0; i < count; ++i) {
    const TreeRow row = rows[i];
    float* sums = histograms + row.leaf * kHistogramSize + i % kHistogramCopies * 2 * kSplitsAtOnce;
    TLNP_UNROLL
    for (size_t lane = 0; lane < kSplitsAtOnce; lane += kLanes) {
      const Bits bins = load_bytes(row.bins + first_place + lane);
      const Vec high = bins > cuts[lane / kLanes] ? splat(1) : Vec{};
      store(sums + lane, load(sums + lane) + high * row.slope);
      store(sums + kSplitsAtOnce + lane, load(sums + kSplitsAtOnce + lane) + high * row.curvature);
    }
  }
}

TLNP_INLINE Vec merge_copies(float* first) {
  Vec sum = load(first);
  TLNP_UNROLL
  for (size_t copy = 1; copy < kHistogramCopies; ++copy) {
    sum += load(first + copy * 2 * kSplitsAtOnce);
  }
  store(first, sum);
  return sum;
}

TLNP_TARGET void try_splits(const TreeRow* rows, size_t count, const LeafSums* leaves,
                            size_t leaf_count, float ridge, float* histograms, SplitTrial& trial) {
  std::memset(histograms, 0, leaf_count * kHistogramSize * sizeof(float));
  fill_histograms(rows, count, trial, histograms);
  for (size_t lane = 0; lane < kSplitsAtOnce; lane += kLanes) {
    Vec gain{};
    for (size_t leaf = 0; leaf < leaf_count; ++leaf) {
      float* sums = histograms + leaf * kHistogramSize + lane;
      const Vec high_slope = merge_copies(sums);
      const Vec high_curvature = merge_copies(sums + kSplitsAtOnce);
      const Vec low_slope = leaves[leaf].slope - high_slope;
      const Vec low_curvature = larger(leaves[leaf].curvature - high_curvature, Vec{});
      gain += high_slope * high_slope / (high_curvature + ridge) +
              low_slope * low_slope / (low_curvature + ridge);
    }
    store(trial.gains + lane, gain);
  }
}

}  // namespace
}  // namespace tlnp
