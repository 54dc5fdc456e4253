#include "core/watch/tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tlnp {
namespace {

// Runs show dependence if they inflate a variance this much. Where neighbouring runs are clearly
// alike, that takes the place of the margin.
constexpr double kNoticed = 2;
constexpr double kClearlyAlike = 0.45;
constexpr double kMostAlike = 0.8;
// With fewer of an event, rows cannot show that it comes in runs.
constexpr double kTelling = 10;
// The levels are dependent if so many of them are restless for each one that is not.
constexpr double kRestlessPart = 0.25;

// Whether the runs differ by more than chance once their four largest steps are set aside. Those
// may be the ends of a fault, and a sorted table has only such steps and smooth trends.
bool is_restless(const std::array<double, kRuns>& excess, double variance) {
  constexpr size_t kKept = kRuns - 5;
  constexpr double kKeptMean = 0.44;  // Of the 15 least of 19 chi-squared values.
  std::array<double, kRuns - 1> steps{};
  for (size_t run = 1; run < kRuns; ++run)
    steps.at(run - 1) = std::pow(excess.at(run) - excess.at(run - 1), 2);
  std::sort(steps.begin(), steps.end());
  const double usual =
      std::accumulate(steps.begin(), steps.begin() + kKept, 0.0) / kKept / kKeptMean;
  return usual / 2 > kNoticed * variance / kRuns;
}

double inflation_of(const std::array<double, kRuns>& excess, double variance) {
  double squares = 0;
  double lagged = 0;
  for (size_t run = 0; run < kRuns; ++run) {
    squares += excess.at(run) * excess.at(run);
    if (run > 0) lagged += excess.at(run) * excess.at(run - 1);
  }
  const double inflation = squares / std::max(variance, 1e-9) * kRuns / (kRuns - 1);
  if (inflation <= kNoticed) return 1;
  const double alike = std::min(lagged / squares, kMostAlike);
  return inflation * (alike > kClearlyAlike ? (1 + alike) / (1 - alike) : kMargin);
}

}  // namespace

Tally::Tally(const Stream& stream, const Watch& watch)
    : stream_(stream),
      watch_(watch),
      weights_(stream.starts.size()),
      squares_(stream.starts.size()),
      totals_(stream.starts.size() * watch.events.size()) {
  std::vector<double> by_code(watch.events[0].in_code.size());
  auto total = totals_.begin() + static_cast<std::ptrdiff_t>(watch.events.size());
  for (size_t end = 1; end <= stream.moments(); ++end) {
    weights_[end] = weights_[end - 1];
    squares_[end] = squares_[end - 1];
    for (size_t row = stream.starts[end - 1]; row < stream.starts[end]; ++row) {
      const double weight = stream.weights[row];
      by_code.at(watch.codes[row]) += weight;
      weights_[end] += weight;
      squares_[end] += weight * weight;
    }
    for (const Event& event : watch.events) *total++ = event.total(by_code);
  }
}

Share Tally::share(size_t event, size_t first, size_t end) const {
  const size_t events = watch_.events.size();
  const double weight = weights_[end] - weights_[first];
  const double total = totals_[end * events + event] - totals_[first * events + event];
  return {std::clamp(total / weight, 0.0, 1.0),
          weight * weight / (squares_[end] - squares_[first])};
}

std::vector<double> Tally::inflations(size_t first_row, size_t end_row) const {
  std::vector<double> found(watch_.events.size(), 1);
  const size_t rows = end_row - first_row;
  if (stream_.independent || rows < 2 * kRuns) return found;
  std::array<std::vector<double>, kRuns> by_code;
  std::array<double, kRuns> lengths{};
  for (size_t run = 0; run < kRuns; ++run) {
    by_code.at(run).resize(watch_.events[0].in_code.size());
    const size_t from = first_row + rows * run / kRuns;
    const size_t to = first_row + rows * (run + 1) / kRuns;
    for (size_t row = from; row < to; ++row) ++by_code.at(run)[watch_.codes[row]];
    lengths.at(run) = static_cast<double>(to - from);
  }
  const auto n = static_cast<double>(rows);
  double restless = 0;
  double shown = 0;
  double known = 0;
  for (size_t event = 0; event < found.size(); ++event) {
    std::array<double, kRuns> excess{};
    double count = 0;
    for (size_t run = 0; run < kRuns; ++run) {
      count += excess.at(run) = watch_.events[event].total(by_code.at(run));
    }
    for (size_t run = 0; run < kRuns; ++run) excess.at(run) -= lengths.at(run) * count / n;
    const double variance = count * (1 - count / n);
    const bool moves = is_restless(excess, variance);
    if (moves || watch_.events[event].is_level) found[event] = inflation_of(excess, variance);
    if (!watch_.events[event].is_level || std::min(count, n - count) < kTelling) continue;
    // Where the reference is dependent too, steps and trends are what its units look like.
    restless += moves || watch_.events[event].inflation > kNoticed ? 1 : -kRestlessPart;
    shown += found[event];
    known += watch_.events[event].inflation;
  }
  // The levels that can tell say for all how much more dependent the rows are than the reference.
  for (size_t event = 0; event < found.size() && known > 0; ++event) {
    const Event& level = watch_.events[event];
    if (!level.is_level) continue;
    found[event] = restless > 0 ? std::max(found[event], level.inflation * shown / known) : 1;
  }
  return found;
}

}  // namespace tlnp
