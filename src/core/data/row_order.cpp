#include "core/data/row_order.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace tlnp {
namespace {

bool is_cycle(const double* ranks, size_t rows) {
  const auto period = static_cast<size_t>(std::find(ranks + 1, ranks + rows, ranks[0]) - ranks);
  if (period < 2 || 4 * period >= rows) return false;
  size_t repeats = 0;
  for (size_t i = period; i < rows; ++i)
    repeats += static_cast<size_t>(ranks[i] == ranks[i - period]);
  return 100 * repeats > 99 * (rows - period);
}

}  // namespace

OrderedColumn standardise_ranks(const double* values, size_t rows, double* ranks) {
  if (rows == 0) return {};
  using Entry = std::pair<double, size_t>;
  std::vector<Entry> sorted;
  sorted.reserve(rows);
  for (size_t i = 0; i < rows; ++i) {
    if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const Entry& a, const Entry& b) { return a.first < b.first; });
  // Twice the distance from the middle rank, of the run of ties from `first` up to `end`.
  const auto centered = [&](size_t first, size_t end) {
    return static_cast<double>(first + end) - static_cast<double>(rows);
  };
  OrderedColumn column;
  std::fill_n(ranks, rows, centered(sorted.size(), rows));
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    for (size_t i = first; i < end; ++i) ranks[sorted[i].second] = centered(first, end);
    column.repeated += static_cast<size_t>(end - first > 1);
  }

  if (std::equal(ranks + std::min<size_t>(rows, 1), ranks + rows, ranks)) return column;
  column.informative = !is_cycle(ranks, rows);
  const double scale = std::sqrt(static_cast<double>(rows - 1) /
                                 std::inner_product(ranks, ranks + rows, ranks, 0.0));
  column.spread = std::sqrt(3.0) / (scale * static_cast<double>(rows));
  for (size_t i = 0; i < rows; ++i) ranks[i] *= scale;
  return column;
}

}  // namespace tlnp
