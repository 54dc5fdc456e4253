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

TLNP_TARGET void accumulate_bins(float* histogram) {
  for (size_t lane = 0; lane < kBinSize; lane += kLanes) {
    Vec sum{};
    for (size_t i = lane; i < kHistogramSize; i += kBinSize) {
      sum += load(histogram + i);
      store(histogram + i, sum);
    }
  }
}

// Loading one float further puts each curvature under its slope. Odd lanes hold nothing of use.
TLNP_TARGET void add_split_gains(const float* histogram, float ridge, float* gains) {
  constexpr size_t kLastBin = kHistogramSize - kBinSize;
  for (size_t lane = 0; lane < kBinSize; lane += kLanes) {
    const Vec slope = load(histogram + kLastBin + lane);
    const Vec curvature = load(histogram + kLastBin + lane + 1);
    for (size_t i = lane; i < kHistogramSize; i += kBinSize) {
      const Vec low_slope = load(histogram + i);
      const Vec low_curvature = load(histogram + i + 1);
      const Vec high_slope = slope - low_slope;
      const Vec low = larger(low_curvature, Vec{}) + ridge;
      const Vec high = larger(curvature - low_curvature, Vec{}) + ridge;
      const Vec gain =
          (low_slope * low_slope * high + high_slope * high_slope * low) / (low * high);
      store(gains + i, load(gains + i) + gain);
    }
  }
}

}  // namespace
}  // namespace tlnp
