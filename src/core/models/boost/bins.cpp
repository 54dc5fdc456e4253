#include "core/models/boost/bins.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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
      if (bin == 0) cuts[bin] = last;  // Rows outside the sample may lie above it.
      break;
    }
    cuts[bin] = *(rest - 1) / 2 + *rest / 2;
  }
  return cuts;
}

}  // namespace

Bins::Bins(const TrainingSet& set, size_t columns)
    : first_value_(set.x.span().tiles[0]),
      set_columns_(set.x.columns()),
      columns_(columns),
      places_(columns_ + kSplitsAtOnce - 1),
      bins_(set.x.span().rows() * places_.size()) {
  const TileSpan x = set.x.span();
  const std::vector<size_t> slots = sample_slots(set.groups);
  std::vector<size_t> order(columns_);
  std::iota(order.begin(), order.end(), 0);
  Random(0).draw_to_front(order, columns_);
  set.context.run(columns_, [&](size_t place) {
    std::vector<float> values;
    values.reserve(slots.size());
    for (const size_t slot : slots) values.push_back(x.at(slot, order[place]));
    const Cuts cuts = place_cuts(std::move(values));
    const auto* unused = std::find(cuts.begin(), cuts.end(), INFINITY);
    places_[place] = {order[place], static_cast<size_t>(unused - cuts.begin()), cuts};
  });
  for (size_t place = columns_; place < places_.size(); ++place) {
    places_[place] = places_[place - columns_];
  }
  set.context.run(x.count, [&](size_t tile) { fill_tile(x, tile); });
}

void Bins::fill_tile(TileSpan x, size_t tile) {
  const size_t width = places_.size();
  uint8_t* bins = &bins_[tile * kTileRows * width];
  for (size_t place = 0; place < width; ++place) {
    const Column& column = places_[place];
    const float* values = x.tiles[tile] + column.index * kTileRows;
    int32_t below[kTileRows] = {};
    for (size_t cut = 0; cut < column.cut_count; ++cut) {
      for (size_t row = 0; row < kTileRows; ++row) {
        below[row] += static_cast<int32_t>(values[row] > column.cuts[cut]);
      }
    }
    for (size_t row = 0; row < kTileRows; ++row) {
      bins[row * width + place] = static_cast<uint8_t>(below[row]);
    }
  }
}

}  // namespace tlnp
