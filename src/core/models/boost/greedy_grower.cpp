#include "core/models/boost/greedy_grower.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace tlnp {
namespace {

constexpr size_t kPlaces = kSplitsAtOnce;
constexpr size_t kLeafSize = kBins * kPlaces;
constexpr size_t kMostWindows = 3;
constexpr PackedSums kCurvatureBits = 0xFFFF;
// What all rows' curvatures add up to. The sizes of their slopes add up to half of it.
constexpr uint32_t kPackedTotal = 65000;

float gain_of(PackedSums sums, float ridge) {
  const auto slope = static_cast<float>(static_cast<int16_t>(sums >> 16U));
  return slope * slope / (static_cast<float>(sums & kCurvatureBits) + ridge);
}

// The bins are read first, or each read would wait to learn where the last sum is stored.
void add_row(const uint8_t* from, PackedSums packed, PackedSums* sums) {
  uint64_t words[kPlaces / 8];
  std::memcpy(words, from, sizeof words);
#pragma GCC unroll 16
  for (size_t place = 0; place < kPlaces; ++place) {
    constexpr bool kLittleEndian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    const size_t byte = kLittleEndian ? place % 8 : 7 - place % 8;
    sums[(words[place / 8] >> (8 * byte) & 0xFFU) * kPlaces + place] += packed;
  }
}

void subtract(const PackedSums* __restrict part, PackedSums* __restrict whole, size_t bins) {
  for (size_t bin = 0; bin < bins * kPlaces; bin += kPlaces) {
    for (size_t i = 0; i < kPlaces; ++i) whole[bin + i] -= part[bin + i];
  }
}

// Rounds a run of sizes to whole numbers, and carries each remainder over to the next.
class Rounder {
 public:
  Rounder(double sum, uint32_t total)
      : per_unit_(static_cast<float>(total / std::max(sum, 1e-20))) {}

  uint32_t operator()(float size) {
    carried_ =
        carried_ % kWhole + static_cast<uint32_t>(static_cast<int64_t>(size * per_unit_ * kWhole));
    return carried_ / kWhole;
  }

  float per_unit() const { return per_unit_; }

 private:
  static constexpr uint32_t kWhole = 1U << 16U;
  float per_unit_;
  uint32_t carried_ = kWhole / 2;
};

}  // namespace

GreedyGrower::GreedyGrower(const Bins& bins, size_t depth, float ridge, float learning_rate,
                           const uint8_t* first_source_row)
    : Grower(bins, depth, ridge, learning_rate),
      first_source_row_(first_source_row),
      // About half of the columns, as trees that see different ones average better.
      windows_(std::clamp<size_t>((bins.columns() + kPlaces) / (2 * kPlaces), 1, kMostWindows),
               {0, 0, std::vector<PackedSums>(leaves_.size() / 2 * kLeafSize), {}}),
      by_domain_(leaves_.size()) {}

void GreedyGrower::draw_windows(const std::vector<TreeRow>& rows, Random& random) {
  const size_t start = random.below(bins_.columns());
  const size_t stride = bins_.columns() / windows_.size();
  for (size_t w = 0; w < windows_.size(); ++w) {
    Window& window = windows_[w];
    const size_t play = stride > kPlaces ? random.below(stride - kPlaces) : 0;
    window.first_place = (start + w * stride + play) % bins_.columns();
    window.bins = 0;
    for (size_t place = 0; place < kPlaces; ++place) {
      window.bins = std::max(window.bins, bins_.at(window.first_place + place).cut_count + 1);
    }
    window.row_bins.resize(rows.size() * kPlaces);
    uint8_t* to = window.row_bins.data();
    const size_t first_place = window.first_place;
    for (const TreeRow& row : rows) {
      std::memcpy(to, row.bins + first_place, kPlaces);
      to += kPlaces;
    }
  }
}

// Returns the ridge in the units of the packed curvatures.
float GreedyGrower::pack(const std::vector<TreeRow>& rows) {
  double slopes = 0;
  double curvatures = 0;
  for (const TreeRow& row : rows) {
    slopes += std::abs(row.slope);
    curvatures += row.curvature;
  }
  Rounder round_slope(slopes, kPackedTotal / 2);
  Rounder round_curvature(curvatures, kPackedTotal);
  packed_.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const PackedSums slope = round_slope(std::abs(rows[i].slope)) << 16U;
    packed_[i] = (rows[i].slope < 0 ? 0 - slope : slope) + round_curvature(rows[i].curvature);
  }
  return std::max(ridge_ * round_curvature.per_unit(), 0.01F);
}

// Counts the first rows of `smaller_side_` into some leaves, and takes them out of their parents.
void GreedyGrower::count(const std::vector<TreeRow>& rows, size_t counted, size_t first_leaf,
                         size_t leaves) {
  std::fill_n(&by_domain_[2 * first_leaf], 2 * leaves, 0);
  for (size_t k = 0; k < counted; ++k) {
    const uint32_t i = smaller_side_[k];
    by_domain_[size_t{2} * rows[i].leaf + static_cast<size_t>(is_source(rows[i]))] += packed_[i];
  }
  for (size_t i = 0; i < 2 * first_leaf; ++i) by_domain_[i] -= by_domain_[2 * first_leaf + i];

  for (Window& window : windows_) {
    PackedSums* histograms = window.histograms.data();
    std::fill_n(histograms + first_leaf * kLeafSize, leaves * kLeafSize, 0);
    for (size_t k = 0; k < counted; ++k) {
      const uint32_t i = smaller_side_[k];
      add_row(&window.row_bins[i * kPlaces], packed_[i], histograms + rows[i].leaf * kLeafSize);
    }
    for (size_t leaf = 0; leaf < first_leaf; ++leaf) {
      subtract(histograms + (first_leaf + leaf) * kLeafSize, histograms + leaf * kLeafSize,
               window.bins);
    }
  }
}

GreedyGrower::Split GreedyGrower::best_split(size_t leaves, float ridge) const {
  Split best{nullptr, 0, 0, 0};
  const auto is_empty = [&](size_t leaf) {
    return (by_domain_[2 * leaf] | by_domain_[2 * leaf + 1]) == 0;
  };
  for (size_t i = 0; i < 2 * leaves; ++i) best.gain += gain_of(by_domain_[i], ridge);
  for (const Window& window : windows_) {
    float gains[kLeafSize] = {};
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      if (is_empty(leaf)) continue;
      kernels().add_cut_gains(&window.histograms[leaf * kLeafSize], window.bins - 1,
                              by_domain_[2 * leaf] + by_domain_[2 * leaf + 1], ridge, gains);
    }
    for (size_t place = 0; place < kPlaces; ++place) {
      for (size_t bin = 0; bin < bins_.at(window.first_place + place).cut_count; ++bin) {
        const float gain = gains[bin * kPlaces + place];
        if (gain > best.gain) best = {&window, window.first_place + place, bin, gain};
      }
    }
  }
  return best;
}

// By curvature, which stands in for the number of rows.
bool GreedyGrower::high_is_smaller(const Split& split, size_t leaves) const {
  PackedSums low = 0;
  for (size_t leaf = 0; leaf < leaves; ++leaf) {
    if (split.window == nullptr) {
      low += by_domain_[2 * leaf];
      continue;
    }
    const PackedSums* sums =
        &split.window->histograms[leaf * kLeafSize + split.place - split.window->first_place];
    for (size_t bin = 0; bin <= split.bin; ++bin) low += sums[bin * kPlaces];
  }
  return (low & kCurvatureBits) > kPackedTotal / 2;
}

void GreedyGrower::split(std::vector<TreeRow>& rows, Random& random, float* levels) {
  draw_windows(rows, random);
  const float ridge = pack(rows);
  smaller_side_.resize(rows.size());
  std::iota(smaller_side_.begin(), smaller_side_.end(), 0);
  size_t counted = rows.size();
  uint32_t turned_bits = 0;
  for (size_t level = 0; level < depth_; ++level) {
    const uint32_t leaves = 1U << level;
    count(rows, counted, leaves / 2, leaves - leaves / 2);
    const Split best = best_split(leaves, ridge);
    levels[2 * level] = static_cast<float>(bins_.at(best.place).index);
    levels[2 * level + 1] =
        best.window == nullptr ? kDomainCut : bins_.at(best.place).cuts[best.bin];

    const bool smaller = high_is_smaller(best, leaves);
    if (!smaller) turned_bits += leaves;
    counted = 0;
    const auto take_smaller_side = [&](auto is_high) {
      uint32_t i = 0;
      for (TreeRow& row : rows) {
        const auto taken = static_cast<uint32_t>(is_high(row) == smaller);
        row.leaf += taken * leaves;
        smaller_side_[counted] = i++;
        counted += taken;
      }
    };
    if (best.window == nullptr) {
      take_smaller_side([&](const TreeRow& row) { return is_source(row); });
    } else {
      take_smaller_side([&](const TreeRow& row) { return row.bins[best.place] > best.bin; });
    }
  }

  std::fill(leaves_.begin(), leaves_.end(), LeafSums{0, 0});
  for (const TreeRow& row : rows) {
    LeafSums& sums = leaves_[row.leaf ^ turned_bits];
    sums = {sums.slope + row.slope, sums.curvature + row.curvature};
  }
}

}  // namespace tlnp
