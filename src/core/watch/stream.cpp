#include "core/watch/stream.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tlnp {
namespace {

constexpr size_t kShortest = 16;
constexpr size_t kStepsInWindow = 4;
constexpr double kPeriodsPart = 0.25;

// The start of a moment before `end` that is nearest to `rows` rows before it.
size_t first_moment(const Stream& stream, size_t end, size_t rows) {
  const size_t wanted = stream.starts[end] - std::min(rows, stream.starts[end]);
  const auto begin = stream.starts.begin();
  auto first = static_cast<size_t>(std::lower_bound(begin, stream.starts.end(), wanted) - begin);
  if (first > 0 && wanted - stream.starts[first - 1] < stream.starts[first] - wanted) --first;
  return std::min(first, end - 1);
}

// `counts` are all 0, before and after.
double crowding(const Stream& stream, size_t first, size_t end, std::vector<double>& counts) {
  if (stream.units.empty()) return 1;
  const size_t from = stream.starts[first];
  const size_t to = stream.starts[end];
  double squares = 0;
  for (size_t row = from; row < to; ++row) squares += 2 * counts[stream.units[row]]++ + 1;
  for (size_t row = from; row < to; ++row) counts[stream.units[row]] = 0;
  return std::max(squares / static_cast<double>(to - from) / stream.unit_rows, 1.0);
}

}  // namespace

std::vector<Window> plan_windows(const Stream& stream) {
  const auto spent = [&](size_t moment) {
    const auto rows = static_cast<double>(stream.starts[moment]);
    return rows / (rows + stream.horizon);
  };
  std::map<std::pair<size_t, size_t>, double> budgets;
  size_t last = 0;
  for (const size_t end : stream.period_ends) {
    budgets[{end, last}] += kPeriodsPart * (spent(end) - spent(last));
    last = end;
  }
  // Windows much longer than the reference would see no more.
  const auto lengths =
      static_cast<size_t>(std::max(std::log2(4 * stream.horizon / kShortest), 4.0));
  const double part = (1 - kPeriodsPart) / static_cast<double>(lengths);
  for (size_t doublings = 0; doublings < lengths; ++doublings) {
    const size_t rows = kShortest << doublings;
    const size_t step = rows / kStepsInWindow;
    last = 0;
    for (size_t end = 1; end <= stream.moments(); ++end) {
      if (stream.starts[end] / step == stream.starts[last] / step) continue;
      budgets[{end, first_moment(stream, end, rows)}] += part * (spent(end) - spent(last));
      last = end;
    }
  }
  std::vector<double> counts(stream.units.size());
  std::vector<Window> windows;
  windows.reserve(budgets.size());
  for (const auto& [moments, budget] : budgets) {
    const auto [end, first] = moments;
    windows.push_back({first, end, budget, crowding(stream, first, end, counts)});
  }
  return windows;
}

}  // namespace tlnp
