#include "core/data/scale.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "core/data/disguise.h"

namespace tlnp {
namespace {

constexpr size_t kQuantileSample = 2048;
constexpr double kLinearRange = 3;  // Robust scores grow logarithmically past this.
constexpr double kLargestScore = 1e6;
constexpr double kLargestUnscaled = 1e15;  // Its square still fits single precision.
constexpr double kSpreadCap = 3;           // In typical distances from the median.
constexpr int kKnotsPerSide = 12;
constexpr double kKnotStep = 0.25;

// Every `stride`-th finite value.
std::vector<double> finite_values(const double* values, size_t rows, size_t stride) {
  std::vector<double> finite;
  finite.reserve(rows / stride + 1);
  for (size_t i = 0; i < rows; i += stride) {
    if (std::isfinite(values[i])) finite.push_back(values[i]);
  }
  return finite;
}

bool varies(const std::vector<double>& values) {
  return std::adjacent_find(values.begin(), values.end(), std::not_equal_to<>()) != values.end();
}

// Halving first keeps the difference of two huge values finite.
double standardise(double value, double center, double spread) {
  return (value / 2 - center / 2) / spread * 2;
}

// Summed in units of the largest value, so that no square overflows.
std::pair<double, double> mean_and_deviation(const std::vector<double>& values) {
  if (!varies(values)) return {values.empty() ? 0 : values.front(), 1};
  double largest = std::numeric_limits<double>::min();
  for (const double value : values) largest = std::max(largest, std::abs(value));
  const double per_unit = 1 / largest;
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) mean += value * per_unit;
  mean /= count;
  double squares = 0;
  for (const double value : values) squares += std::pow(value * per_unit - mean, 2);
  const double deviation = std::min(1.0, std::sqrt(squares / (count - 1))) * largest;
  return {mean * largest, std::max(deviation, std::numeric_limits<double>::min())};
}

// The standard deviation, unless a heavy tail has inflated it.
double robust_spread(const std::vector<double>& values, double median) {
  std::vector<double> distances;
  for (const double value : values) {
    if (value != median) distances.push_back(std::abs(value - median));
  }
  if (distances.empty()) return 1;
  const auto middle = distances.begin() + static_cast<std::ptrdiff_t>(distances.size() / 2);
  std::nth_element(distances.begin(), middle, distances.end());
  return std::min(mean_and_deviation(values).second, kSpreadCap * *middle);
}

// Knots at evenly spaced normal scores. Tied knots share the mean score of their span.
void place_knots(const std::vector<double>& sorted, Scale& scale) {
  double tied_mass = 0;
  for (int step = -kKnotsPerSide; step <= kKnotsPerSide; ++step) {
    const double score = step * kKnotStep;
    const double share = std::erfc(-score / std::sqrt(2.0)) / 2;
    size_t rank = static_cast<size_t>(share * static_cast<double>(sorted.size()));
    if (std::abs(step) == kKnotsPerSide) rank = step < 0 ? 0 : sorted.size() - 1;
    if (scale.knots.empty() || sorted[rank] > scale.knots.back()) {
      scale.knots.push_back(sorted[rank]);
      scale.knot_scores.push_back(0);
      tied_mass = 0;
    }
    const double mass = std::exp(-score * score / 2);
    tied_mass += mass;
    scale.knot_scores.back() += (score - scale.knot_scores.back()) * mass / tied_mass;
  }
}

double robust_score(const Scale& scale, double value) {
  const double score = standardise(value, scale.median, scale.spread);
  const double excess = std::abs(score) - kLinearRange;
  if (excess <= 0) return score;
  return std::copysign(kLinearRange + std::log(1 + std::min(excess, kLargestScore)), score);
}

double rank_score(const Scale& scale, double value) {
  const std::vector<double>& knots = scale.knots;
  if (knots.size() == 1) return value > knots[0] ? 1 : (value < knots[0] ? -1 : 0);
  value = std::min(std::max(value, knots.front()), knots.back());
  // A search without branches: its outcome cannot be predicted.
  size_t low = 0;
  for (size_t length = knots.size() - 1; length > 1; length -= length / 2) {
    low += (length / 2) * static_cast<size_t>(knots[low + length / 2] <= value);
  }
  const double width = std::max(knots[low + 1] / 2 - knots[low] / 2, 1e-307);
  const double share = (value / 2 - knots[low] / 2) / width;
  return scale.knot_scores[low] + share * (scale.knot_scores[low + 1] - scale.knot_scores[low]);
}

}  // namespace

void Scale::apply(Scaling scaling, const double* values, size_t count, float* scaled) const {
  const auto each = [&](auto transform) {
    for (size_t i = 0; i < count; ++i) {
      scaled[i] = static_cast<float>(transform(std::isnan(values[i]) ? median : values[i]));
    }
  };
  switch (scaling) {
    case Scaling::kRobust:
      return each([&](double value) { return robust_score(*this, value); });
    case Scaling::kRank:
      return each([&](double value) { return rank_score(*this, value); });
    case Scaling::kStandard:
      return each([&](double value) {
        return std::clamp(standardise(value, mean, deviation), -kLargestScore, kLargestScore);
      });
    case Scaling::kNone:
      return each(
          [](double value) { return std::clamp(value, -kLargestUnscaled, kLargestUnscaled); });
  }
}

Scale learn_scale(const double* values, const double* holders, size_t rows, size_t target_rows) {
  Scale scale;
  std::vector<double> all = finite_values(values, rows, 1);
  std::tie(scale.mean, scale.deviation) = mean_and_deviation(all);

  HeldValues sampled{values, holders, target_rows, target_rows / kQuantileSample + 1};
  std::vector<double> sample = finite_values(values, sampled.rows, sampled.stride);
  if (!varies(sample)) {
    sample = std::move(all);
    sampled = {values, holders, rows, 1};
  }
  if (sample.empty()) sample.push_back(0);
  std::sort(sample.begin(), sample.end());
  scale.median = sample[sample.size() / 2];
  scale.spread = robust_spread(sample, scale.median);
  place_knots(sample, scale);
  scale.knots.push_back(scale.median);
  disguise(sampled, scale.knots);
  scale.median = scale.knots.back();
  scale.knots.pop_back();
  return scale;
}

}  // namespace tlnp
