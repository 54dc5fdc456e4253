#pragma once

// Kernels that make one pass over their input.

#include "core/kernels/generic/vector.h"

namespace tlnp {
namespace {

TLNP_TARGET void add_column_sums(TileSpan x, size_t columns, float* sums) {
  for (size_t j = 0; j < columns; ++j) {
    Vec sum{};
    for (size_t t = 0; t < x.count; ++t) {
      TLNP_UNROLL
      for (size_t i = 0; i < kTileRows; i += kLanes) sum += load(x.tiles[t] + j * kTileRows + i);
    }
    sums[j] += sum_lanes(sum);
  }
}

TLNP_TARGET void scale_rows(TileSpan x, size_t columns, const float* factors, float* out) {
  for (size_t row = 0; row < x.rows(); row += kLanes) {
    const Vec factor = load(factors + row);
    const float* from = x.tiles[row / kTileRows] + row % kTileRows;
    float* to = out + row / kTileRows * columns * kTileRows + row % kTileRows;
    for (size_t j = 0; j < columns * kTileRows; j += kTileRows) {
      store(to + j, factor * load(from + j));
    }
  }
}

TLNP_TARGET void row_products(TileSpan left, TileSpan right, size_t columns, float* out) {
  for (size_t row = 0; row < left.rows(); row += kLanes) {
    const float* lefts = left.tiles[row / kTileRows] + row % kTileRows;
    const float* rights = right.tiles[row / kTileRows] + row % kTileRows;
    Vec sum{};
    for (size_t j = 0; j < columns * kTileRows; j += kTileRows) {
      sum += times(load(lefts + j), load(rights + j));
    }
    store(out + row, sum);
  }
}

TLNP_TARGET void zero_where_inactive(const float* activations, size_t count, float* slopes) {
  for (size_t i = 0; i < count; i += kLanes) {
    store(slopes + i, load(activations + i) > Vec{} ? load(slopes + i) : Vec{});
  }
}

TLNP_TARGET void exp_less_row_term(const float* row_terms, float rate, size_t tiles, size_t columns,
                                   float* values) {
  for (size_t row = 0; row < tiles * kTileRows; row += kLanes) {
    const Vec term = times(splat(rate), load(row_terms + row));
    float* at = values + row / kTileRows * columns * kTileRows + row % kTileRows;
    for (size_t j = 0; j < columns * kTileRows; j += kTileRows) {
      store(at + j, exponential(smaller(load(at + j) - term, Vec{})));
    }
  }
}

TLNP_TARGET void add_scaled(float factor, const float* x, size_t count, float* sums) {
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) store(sums + i, load(sums + i) + factor * load(x + i));
  for (; i < count; ++i) sums[i] += factor * x[i];
}

TLNP_INLINE void moment_lanes(const MomentStep& step, const float* gradient, size_t lanes,
                              float* first, float* second, float* parameters) {
  const Vec slope = load(gradient, lanes);
  const Vec mean = step.first_decay * load(first, lanes) + step.first_gain * slope;
  const Vec square =
      step.second_decay * load(second, lanes) + (1 - step.second_decay) * slope * slope;
  store(first, mean, lanes);
  store(second, square, lanes);
  const Vec move = step.rate * mean / (square_root(step.second_scale * square) + step.offset);
  store(parameters, load(parameters, lanes) - move, lanes);
}

TLNP_TARGET void moment_step(const MomentStep& step, const float* gradient, size_t count,
                             float* first, float* second, float* parameters) {
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    moment_lanes(step, gradient + i, kLanes, first + i, second + i, parameters + i);
  }
  moment_lanes(step, gradient + i, count % kLanes, first + i, second + i, parameters + i);
}

}  // namespace
}  // namespace tlnp
