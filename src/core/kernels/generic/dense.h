#pragma once

// Matrix products on tiles, blocked so that the running sums stay in registers.

#include "core/kernels/generic/vector.h"

namespace tlnp {
namespace {

// A strip is the rows of a tile that fit one vector.
constexpr size_t kStripsPerTile = kTileRows / kLanes;
constexpr size_t kBlockShort = kLanes == 16 ? 4 : 2;  // 32 registers with AVX-512, otherwise 16.
constexpr size_t kBlockLong = 6;
constexpr size_t kSingleStrips = 8;

template <bool Fused, size_t Strips, size_t Outputs>
TLNP_INLINE void dense_block(const DenseLayer& layer, TileSpan x, size_t first_strip,
                             size_t first_output, float* out) {
  const float* inputs[Strips];
  Vec sums[Strips][Outputs];
  TLNP_UNROLL
  for (size_t s = 0; s < Strips; ++s) {
    const size_t strip = first_strip + s;
    inputs[s] = x.tiles[strip / kStripsPerTile] + strip % kStripsPerTile * kLanes;
    TLNP_UNROLL
    for (size_t k = 0; k < Outputs; ++k) {
      sums[s][k] = splat(layer.bias != nullptr ? layer.bias[first_output + k] : 0);
    }
  }
  const float* weights = layer.weights + first_output * layer.output_stride;
  for (size_t j = 0; j < layer.inputs; ++j, weights += layer.input_stride) {
    Vec values[Strips];
    TLNP_UNROLL
    for (size_t s = 0; s < Strips; ++s) values[s] = load(inputs[s] + j * kTileRows);
    TLNP_UNROLL
    for (size_t k = 0; k < Outputs; ++k) {
      const Vec weight = splat(weights[k * layer.output_stride]);
      TLNP_UNROLL
      for (size_t s = 0; s < Strips; ++s) {
        sums[s][k] += Fused ? weight * values[s] : times(weight, values[s]);
      }
    }
  }
  const bool relu = layer.relu;
  TLNP_UNROLL
  for (size_t s = 0; s < Strips; ++s) {
    const size_t strip = first_strip + s;
    float* to = out + (strip / kStripsPerTile * layer.outputs + first_output) * kTileRows +
                strip % kStripsPerTile * kLanes;
    TLNP_UNROLL
    for (size_t k = 0; k < Outputs; ++k) {
      store(to + k * kTileRows, relu ? larger(sums[s][k], Vec{}) : sums[s][k]);
    }
  }
}

template <bool Fused, size_t Strips>
TLNP_INLINE void dense_strips(const DenseLayer& layer, TileSpan x, size_t strip, float* out) {
  size_t k = 0;
  for (; k + kBlockLong <= layer.outputs; k += kBlockLong) {
    dense_block<Fused, Strips, kBlockLong>(layer, x, strip, k, out);
  }
  for (; k + 2 <= layer.outputs; k += 2) dense_block<Fused, Strips, 2>(layer, x, strip, k, out);
  if (k < layer.outputs) dense_block<Fused, Strips, 1>(layer, x, strip, k, out);
}

template <bool Fused>
TLNP_TARGET void dense(const DenseLayer& shared_layer, TileSpan x, float* out) {
  const DenseLayer layer = shared_layer;  // A copy, which the stores cannot alias.
  const size_t strips = x.count * kStripsPerTile;
  size_t strip = 0;
  // A single output needs more rows at once, or each sum waits for the last.
  for (; layer.outputs == 1 && strip + kSingleStrips <= strips; strip += kSingleStrips) {
    dense_block<Fused, kSingleStrips, 1>(layer, x, strip, 0, out);
  }
  for (; strip + kBlockShort <= strips; strip += kBlockShort) {
    dense_strips<Fused, kBlockShort>(layer, x, strip, out);
  }
  for (; strip < strips; ++strip) dense_strips<Fused, 1>(layer, x, strip, out);
}

template <size_t Lefts, size_t Rights>
TLNP_INLINE void product_block(TileSpan left, size_t first_left, TileSpan right, size_t first_right,
                               size_t right_columns, float* sums) {
  Vec products[Lefts][Rights];
  TLNP_UNROLL
  for (size_t i = 0; i < Lefts; ++i) {
    TLNP_UNROLL
    for (size_t j = 0; j < Rights; ++j) products[i][j] = Vec{};
  }
  for (size_t strip = 0; strip < left.count * kStripsPerTile; ++strip) {
    const size_t lane = strip % kStripsPerTile * kLanes;
    const float* lefts = left.tiles[strip / kStripsPerTile] + first_left * kTileRows + lane;
    const float* rights = right.tiles[strip / kStripsPerTile] + first_right * kTileRows + lane;
    Vec values[Lefts];
    TLNP_UNROLL
    for (size_t i = 0; i < Lefts; ++i) values[i] = load(lefts + i * kTileRows);
    TLNP_UNROLL
    for (size_t j = 0; j < Rights; ++j) {
      const Vec value = load(rights + j * kTileRows);
      TLNP_UNROLL
      for (size_t i = 0; i < Lefts; ++i) products[i][j] += values[i] * value;
    }
  }
  TLNP_UNROLL
  for (size_t i = 0; i < Lefts; ++i) {
    TLNP_UNROLL
    for (size_t j = 0; j < Rights; ++j) {
      sums[(first_left + i) * right_columns + first_right + j] += sum_lanes(products[i][j]);
    }
  }
}

template <size_t Rights>
TLNP_INLINE void product_columns(TileSpan left, size_t left_columns, TileSpan right, size_t j,
                                 size_t right_columns, float* sums) {
  size_t i = 0;
  for (; i + kBlockShort <= left_columns; i += kBlockShort) {
    product_block<kBlockShort, Rights>(left, i, right, j, right_columns, sums);
  }
  for (; i < left_columns; ++i) product_block<1, Rights>(left, i, right, j, right_columns, sums);
}

TLNP_TARGET void add_products(TileSpan left, size_t left_columns, TileSpan right,
                              size_t right_columns, float* sums) {
  size_t j = 0;
  for (; j + kBlockLong <= right_columns; j += kBlockLong) {
    product_columns<kBlockLong>(left, left_columns, right, j, right_columns, sums);
  }
  for (; j + 2 <= right_columns; j += 2) {
    product_columns<2>(left, left_columns, right, j, right_columns, sums);
  }
  if (j < right_columns) product_columns<1>(left, left_columns, right, j, right_columns, sums);
}

}  // namespace
}  // namespace tlnp
