#include "core/models/boost/bins.h"

#include <algorithm>
#include <cmath>

namespace tlnp {
namespace {

using Cuts = std::array<float, kBins>;

constexpr size_t kSampleRows = 768;

// An equal number of rows from each group, so that the cuts resolve the abnormal range too.
std::vector<size_t> sample_slots(const Groups& groups) {
  std::vector<size_t> slots;
  for (size_t turn = 0; turn < kSampleRows && slots.size() < kSampleRows; ++turn) {
    for (const Group& group : groups) {
      if (turn < group.rows) slots.push_back(group.first_slot + turn);
    }
  }
  return slots;
}

// Bins of equal size. A heavily tied value takes one, and the rest share what is left.
Cuts place_cuts(std::vector<float> values) {
  std::sort(values.begin(), values.end());
  Cuts cuts;
  cuts.fill(INFINITY);
  auto rest = values.begin();
  for (size_t bin = 0; bin + 1 < kBins; ++bin) {
    const auto share = (values.end() - rest) / static_cast<std::ptrdiff_t>(kBins - bin);
    const float last = *(rest + std::max<std::ptrdiff_t>(share, 1) - 1);
    // The greatest value must not swallow the smaller ones that share its bin.
    rest = last < values.back() || *rest == last ? std::upper_bound(rest, values.end(), last)
                                                 : std::lower_bound(rest, values.end(), last);
    if (rest == values.end()) {
      cuts[bin] = last;  // Rows outside the sample may lie above it.
      break;
    }
    cuts[bin] = *(rest - 1) / 2 + *rest / 2;
  }
  return cuts;
}

uint8_t bin_of(const Cuts& cuts, float value) {
  size_t bin = 0;
#pragma GCC unroll 8
  for (size_t step = kBins / 2; step > 0; step /= 2) {
    bin += step * static_cast<size_t>(cuts[bin + step - 1] < value);
  }
  return static_cast<uint8_t>(bin);
}

}  // namespace

Bins::Bins(const TrainingSet& set)
    : first_value_(set.x.span().tiles[0]),
      cuts_(set.x.columns()),
      bins_(set.x.span().rows() * set.x.columns()) {
  const TileSpan x = set.x.span();
  const std::vector<size_t> slots = sample_slots(set.groups);
  set.context.run(columns(), [&](size_t column) {
    std::vector<float> values;
    values.reserve(slots.size());
    for (const size_t slot : slots) values.push_back(x.at(slot, column));
    cuts_[column] = place_cuts(std::move(values));
  });
  set.context.run((x.count + kChunkTiles - 1) / kChunkTiles, [&](size_t chunk) {
    const TileSpan piece = x.slice(chunk * kChunkTiles, kChunkTiles);
    const size_t width = columns();
    for (size_t t = 0; t < piece.count; ++t) {
      const float* values = piece.tiles[t];
      uint8_t* bins = &bins_[static_cast<size_t>(values - first_value_)];
      for (size_t column = 0; column < width; ++column) {
        const Cuts& cuts = cuts_[column];
        for (size_t row = 0; row < kTileRows; ++row) {
          bins[row * width + column] = bin_of(cuts, values[column * kTileRows + row]);
        }
      }
    }
  });
}

}  // namespace tlnp
