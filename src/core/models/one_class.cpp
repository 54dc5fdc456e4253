#include "core/models/one_class.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tlnp {
namespace {

// A side's unit is at least its reach over this, so that a heavy tail does not drown the others.
constexpr double kUnitsToReach = 4;
// In standard deviations: a value is far from here on, in a column whose normal rows stay well
// within.
constexpr double kFar = 18;
constexpr double kWellWithin = 10;
constexpr double kMostUnits = 1e9;

struct Moments {
  double count = 0, sum = 0, squares = 0, least = HUGE_VAL, most = -HUGE_VAL;

  void add(const Moments& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

// The moments are those of (value - origin) / size, which neither overflow nor cancel.
NormalRange range_of(const Moments& moments, double origin, double size, double deviation) {
  if (moments.count < 3 || std::isnan(deviation)) return {};
  const double mean = moments.sum / moments.count;
  const double squares = std::max(moments.squares - mean * moments.sum, 0.0);
  const double spread =
      moments.most > moments.least ? size * std::sqrt(squares / (moments.count - 1)) : deviation;
  const double center = origin + size * mean;
  if (!(spread > 0) || !std::isfinite(center + spread)) return {};
  const auto unit = [&](double reach) { return std::max(spread, reach / kUnitsToReach); };
  const double down = size * (mean - moments.least);
  const double up = size * (moments.most - mean);
  if (std::max(down, up) >= kWellWithin * spread) return {center, unit(down), unit(up)};
  return {center, unit(down), unit(up), center - kFar * spread, center + kFar * spread};
}

// The range without each fold. The first is that of all rows.
std::vector<NormalRange> fold_ranges(const double* values, const std::vector<Row>& rows,
                                     size_t folds, double deviation) {
  const auto counts = [&](size_t row) { return !rows[row].abnormal && std::isfinite(values[row]); };
  double origin = 0;
  double size = HUGE_VAL;
  double largest = 1e-300;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!counts(row)) continue;
    largest = std::max(largest, std::abs(values[row]));
    if (std::abs(values[row]) >= size) continue;
    origin = values[row];
    size = std::abs(origin);
  }
  std::vector<Moments> by_fold(folds + 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!counts(row)) continue;
    const double x = values[row] / largest - origin / largest;
    by_fold[rows[row].fold].add({1, x, x * x, x, x});
  }
  std::vector<NormalRange> ranges;
  for (size_t unseen = kNoFold; unseen <= folds; ++unseen) {
    Moments others;
    for (size_t fold = kNoFold; fold <= folds; ++fold) {
      if (fold != unseen || fold == kNoFold) others.add(by_fold[fold]);
    }
    ranges.push_back(range_of(others, origin, largest, deviation));
  }
  return ranges;
}

}  // namespace

void Distances::add(const NormalRange& range, size_t row, double value) {
  if (range.above == 0) return;
  const double offset = value - range.center;
  const double units = std::min(std::max(offset / range.above, -offset / range.below), kMostUnits);
  // A missing value compares false, and so adds nothing.
  sum[row] += units > 1 ? (units - 1) * (units + 1) : 0;
  far[row] += static_cast<double>(value < range.lowest || value > range.highest);
}

LearnedRanges learn_ranges(const Table& table, const std::vector<Row>& rows,
                           const std::vector<double>& deviations, size_t given, Context& context) {
  if (deviations.size() != table.columns.size()) {
    throw std::invalid_argument("Each column needs a deviation.");
  }
  size_t folds = 0;
  for (const Row& row : rows) folds = std::max(folds, row.fold);
  std::vector<std::vector<NormalRange>> by_fold(deviations.size());
  context.run(by_fold.size(), [&](size_t j) {
    by_fold[j] = fold_ranges(table.columns[j], rows, folds, deviations[j]);
    if (j < given) return;
    for (NormalRange& range : by_fold[j]) range = {range.center, range.below, range.above};
  });
  LearnedRanges learned{{}, Distances(rows.size())};
  for (size_t j = 0; j < by_fold.size(); ++j) {
    learned.ranges.push_back(by_fold[j][kNoFold]);
    for (size_t row = 0; row < rows.size(); ++row) {
      learned.held_out.add(by_fold[j][rows[row].fold], row, table.columns[j][row]);
    }
  }
  return learned;
}

OneClass::OneClass(const Fields& arrays)
    : ranges(arrays.get<Numbers>("center").size()),
      knots(arrays.get<Numbers>("knots")),
      heights(arrays.sized("heights", knots.size())),
      last_slope(arrays.number("last_slope")) {
  require(!knots.empty());
  for (size_t j = 0; j < ranges.size(); ++j) {
    const auto own = [&](const char* name) { return arrays.sized(name, ranges.size())[j]; };
    ranges[j] = {own("center"), own("below"), own("above"), own("lowest"), own("highest")};
  }
}

double OneClass::height(double sum, double far) const {
  const double x = std::log1p(far > 0 ? sum + far * std::expm1(knots.back()) : sum);
  const auto next =
      static_cast<size_t>(std::upper_bound(knots.begin(), knots.end(), x) - knots.begin());
  if (next == 0) return heights.front();
  const size_t last = next - 1;
  const double slope = next == knots.size()
                           ? last_slope
                           : (heights[next] - heights[last]) / (knots[next] - knots[last]);
  return heights[last] + slope * (x - knots[last]);
}

void OneClass::score(const Table& table, double* scores) const {
  Distances distances(table.rows);
  for (size_t j = 0; j < ranges.size(); ++j) {
    const NormalRange range = ranges[j];
    const double* values = table.columns[j];
    for (size_t row = 0; row < table.rows; ++row) distances.add(range, row, values[row]);
  }
  for (size_t row = 0; row < table.rows; ++row) {
    scores[row] = height(distances.sum[row], distances.far[row]);
  }
}

}  // namespace tlnp
