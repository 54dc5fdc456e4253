#include "core/data/rounded_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tlnp {
namespace {

constexpr double kLooser = 3;  // Pairs that miss by up to this factor stand for chance.

struct Column {
  const double* values;
  double coarsest;  // The largest error that is taken for rounding.
  double ties;      // The chance that two values are the same.
};

Column describe(const double* values, size_t rows) {
  std::vector<double> some;
  for (size_t i = 0; i < rows; i += 1 + rows / 256) {
    some.push_back(std::isfinite(values[i]) ? values[i] : HUGE_VAL);
  }
  std::sort(some.begin(), some.end());
  double pairs = 0;
  for (auto run = some.begin(); run != some.end();) {
    const auto end = std::upper_bound(run, some.end(), *run);
    pairs += std::pow(static_cast<double>(end - run) / static_cast<double>(some.size()), 2);
    run = end;
  }
  some.erase(std::unique(some.begin(), std::lower_bound(some.begin(), some.end(), HUGE_VAL)),
             some.end());
  const double spread = some.empty() ? 0 : some[some.size() * 3 / 4] - some[some.size() / 4];
  return {values, spread / 10, pairs};
}

// The furthest that a number can lie from `value` and be stored as it: half of its last digit, or
// of the last bit in single precision.
double reach(double value, double coarsest) {
  if (value == 0) return coarsest;
  const double single = 6e-8 * std::abs(value);
  double unit = std::pow(10.0, std::floor(std::log10(std::abs(value))));
  for (; unit > single; unit /= 10) {
    const double units = value / unit;
    if (std::abs(units - std::round(units)) < 1e-13 * std::abs(units)) break;
  }
  return std::min(std::max(unit * 0.500001, single), coarsest);
}

// The most reaches by which `coarse` differs from `fine`, as far as that is under kLooser. It is 0
// if they differ only where `coarse` has zeros, which sparse rows do by nature.
double distance(const std::vector<Column>& columns, size_t coarse, size_t fine) {
  const auto gap = [&](const Column& column) {
    const double a = column.values[coarse];
    const double b = column.values[fine];
    return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::abs(a - b);
  };
  for (const Column& column : columns) {
    if (!(gap(column) <= kLooser * column.coarsest)) return HUGE_VAL;
  }
  double most = 0;
  bool telling = false;
  for (const Column& column : columns) {
    const double value = column.values[coarse];
    if (gap(column) <= 1e-11 * std::abs(value) || std::isnan(value)) continue;
    most = std::max(most, gap(column) / reach(value, column.coarsest));
    if (most > kLooser) return HUGE_VAL;
    telling = telling || value != 0;
  }
  return telling ? most : 0;
}

}  // namespace

std::vector<size_t> unrounded_rows(const Table& table) {
  constexpr std::ptrdiff_t kMostNear = 2000;
  constexpr size_t kTrialPairs = 500000;
  constexpr size_t kStride = 61;
  std::vector<size_t> itself(table.rows);
  std::iota(itself.begin(), itself.end(), 0);
  if (table.columns.empty() || table.rows == 0) return itself;
  std::vector<Column> columns;
  columns.reserve(table.columns.size());
  for (const double* values : table.columns) columns.push_back(describe(values, table.rows));
  std::stable_sort(columns.begin(), columns.end(),
                   [](const Column& a, const Column& b) { return a.ties < b.ties; });

  // Rows are looked up by the column with the fewest ties, where gaps come last.
  const auto key = [&](size_t row) {
    return std::isnan(columns[0].values[row]) ? HUGE_VAL : columns[0].values[row];
  };
  using Entry = std::pair<double, size_t>;
  std::vector<Entry> sorted(table.rows);
  for (size_t row = 0; row < table.rows; ++row) sorted[row] = {key(row), row};
  std::sort(sorted.begin(), sorted.end());

  std::vector<size_t> found = itself;
  size_t copies = 0;
  size_t misses = 0;
  size_t tried = 0;
  const auto beyond_chance = [&] { return copies >= 2 * misses + 5; };
  for (size_t start = 0; start < kStride; ++start) {
    // An even sample of the rows decides whether the rest is worth the time.
    if (tried > kTrialPairs && !beyond_chance()) break;
    for (size_t row = start; row < table.rows; row += kStride) {
      const double value = key(row);
      const double width = std::isfinite(value) ? kLooser * reach(value, columns[0].coarsest) : 0;
      const auto first = std::lower_bound(sorted.begin(), sorted.end(), Entry{value - width, 0});
      const auto last = std::upper_bound(first, sorted.end(), Entry{value + width, table.rows});
      if (last - first > kMostNear) continue;
      bool missed = false;
      for (auto other = first; other != last; ++other, ++tried) {
        const double apart = other->second == row ? 0 : distance(columns, row, other->second);
        if (apart > 0 && apart <= 1) found[row] = other->second;
        missed = missed || (apart > 1 && apart <= kLooser);
      }
      copies += static_cast<size_t>(found[row] != row && !missed);
      misses += static_cast<size_t>(missed);
    }
  }
  if (!beyond_chance()) return itself;
  // Rows may name each other, or a row that is a copy too. All get the last one of their chain.
  for (size_t row = 0; row < table.rows; ++row) {
    if (found[found[row]] == row) found[row] = row;
  }
  for (size_t& original : found) original = found[found[original]];
  return found;
}

}  // namespace tlnp
