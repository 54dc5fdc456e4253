#pragma once

// Scoring trees and searching their splits.

#include "core/kernels/generic/vector.h"

namespace tlnp {
namespace {

// Picks each row's leaf, faster than a gather: by its `index` in the first levels, whose leaves
// fill one vector, and then by blending.
template <size_t Levels, size_t Indexed>
TLNP_INLINE Vec pick_leaf(Bits index, const Bits* high, const float* leaves) {
  if constexpr (Levels == Indexed) {
    return look_up(leaves, index);
  } else {
    const Vec below = pick_leaf<Levels - 1, Indexed>(index, high, leaves);
    const Vec above =
        pick_leaf<Levels - 1, Indexed>(index, high, leaves + (size_t{1} << (Levels - 1)));
    return high[Levels - 1] < 0 ? above : below;
  }
}

template <size_t Depth>
TLNP_INLINE void add_tree(const float* tree, TileSpan x, float* scores) {
  size_t offsets[Depth];
  Vec cuts[Depth];
  constexpr size_t kIndexed = std::min(Depth, kLookUpLevels);
  // A look-up reads a whole vector, which the leaves of a small tree do not fill.
  float padded[kLanes] = {};
  const float* leaves = tree + 2 * Depth;
  if constexpr (Depth < kLookUpLevels) {
    std::memcpy(padded, leaves, sizeof(float) << Depth);
    leaves = padded;
  }
  TLNP_UNROLL
  for (size_t level = 0; level < Depth; ++level) {
    offsets[level] = static_cast<size_t>(static_cast<int32_t>(tree[2 * level])) * kTileRows;
    cuts[level] = splat(tree[2 * level + 1]);
  }
  for (size_t row = 0; row < x.rows(); row += kLanes) {
    const float* strip = x.tiles[row / kTileRows] + row % kTileRows;
    Bits high[Depth];
    Bits index{};
    TLNP_UNROLL
    for (size_t level = 0; level < Depth; ++level) {
      high[level] = load(strip + offsets[level]) > cuts[level];
      if (level < kIndexed) index |= high[level] & (1 << level);
    }
    store(scores + row, load(scores + row) + pick_leaf<Depth, kIndexed>(index, high, leaves));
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

TLNP_TARGET void add_cut_gains(const PackedSums* histogram, size_t cuts, PackedSums total,
                               float ridge, float* gains) {
  using Packed = PackedSums __attribute__((vector_size(sizeof(Vec))));
  for (size_t lane = 0; lane < kSplitsAtOnce; lane += kLanes) {
    Packed low{};
    for (size_t at = lane; at < cuts * kSplitsAtOnce; at += kSplitsAtOnce) {
      low += reinterpret_cast<Packed>(load(reinterpret_cast<const float*>(histogram + at)));
      const Bits sides[2] = {reinterpret_cast<Bits>(low), reinterpret_cast<Bits>(total - low)};
      Vec slopes[2];
      Vec sizes[2];
      TLNP_UNROLL
      for (size_t side = 0; side < 2; ++side) {
        slopes[side] = __builtin_convertvector(sides[side] >> 16, Vec);
        sizes[side] = __builtin_convertvector(sides[side] & 0xFFFF, Vec) + ridge;
      }
      const Vec both = slopes[0] * slopes[0] * sizes[1] + slopes[1] * slopes[1] * sizes[0];
      store(gains + at, load(gains + at) + both / (sizes[0] * sizes[1]));
    }
  }
}

}  // namespace
}  // namespace tlnp
