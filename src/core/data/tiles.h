#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace tlnp {

// Rows are stored in tiles of 16, column by column, so that one vector holds one column of a tile.
constexpr size_t kTileRows = 16;

constexpr size_t tiles_for(size_t rows) { return (rows + kTileRows - 1) / kTileRows; }

// A view of some tiles, which need not be adjacent. It owns nothing.
struct TileSpan {
  const float* const* tiles;
  size_t count;

  TileSpan slice(size_t first, size_t most) const {
    return {tiles + first, std::min(most, count - first)};
  }
  size_t rows() const { return count * kTileRows; }
  float at(size_t row, size_t column) const {
    return tiles[row / kTileRows][column * kTileRows + row % kTileRows];
  }
};

// Adjacent tiles, aligned to cache lines. The values start unset.
class TileMatrix {
 public:
  TileMatrix(size_t tiles, size_t columns)
      : columns_(columns),
        values_(static_cast<float*>(
            ::operator new(tiles* columns* kTileRows * sizeof(float), kAlignment))),
        starts_(tiles) {
    for (size_t i = 0; i < tiles; ++i) starts_[i] = tile(i);
  }

  size_t columns() const { return columns_; }
  size_t tiles() const { return starts_.size(); }
  float* data() { return values_.get(); }
  float* tile(size_t index) { return data() + index * columns_ * kTileRows; }
  TileSpan span() const { return {starts_.data(), starts_.size()}; }
  TileSpan first(size_t count) const { return {starts_.data(), count}; }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(float* values) const { ::operator delete(values, kAlignment); }
  };

  size_t columns_;
  std::unique_ptr<float, Free> values_;
  std::vector<const float*> starts_;
};

}  // namespace tlnp
