#include "core/data/row_order.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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

Gain summarise(const std::vector<double>& gains) {
  const auto count = static_cast<double>(gains.size());
  const double mean = std::accumulate(gains.begin(), gains.end(), 0.0) / count;
  const double square = std::inner_product(gains.begin(), gains.end(), gains.begin(), 0.0) / count;
  return {mean, std::sqrt(std::max(square - mean * mean, 0.0) / count)};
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
  std::fill_n(ranks, rows, centered(sorted.size(), rows));
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    for (size_t i = first; i < end; ++i) ranks[sorted[i].second] = centered(first, end);
  }

  OrderedColumn column;
  for (size_t i = 1; i < rows; ++i) {
    column.rises += static_cast<size_t>(ranks[i] > ranks[i - 1]);
    column.falls += static_cast<size_t>(ranks[i] < ranks[i - 1]);
  }
  if (column.rises + column.falls == 0) return column;
  column.informative = !is_cycle(ranks, rows);
  const double scale = std::sqrt(static_cast<double>(rows - 1) /
                                 std::inner_product(ranks, ranks + rows, ranks, 0.0));
  for (size_t i = 0; i < rows; ++i) ranks[i] *= scale;
  return column;
}

std::vector<Gain> neighbour_gains(const double* matrix, size_t rows, size_t columns, size_t lag) {
  std::vector<Gain> result;
  std::vector<double> gains(rows - lag);
  std::vector<double> average(gains.size());
  for (const double* x = matrix; x < matrix + rows * columns; x += rows) {
    for (size_t i = 0; i < gains.size(); ++i) {
      const double apart = x[i + lag] - x[i];
      const double next = x[i + 1] - x[i];
      gains[i] = (apart * apart - next * next) / 2;
      average[i] += gains[i] / static_cast<double>(columns);
    }
    result.push_back(summarise(gains));
  }
  result.push_back(summarise(average));
  return result;
}

}  // namespace tlnp
