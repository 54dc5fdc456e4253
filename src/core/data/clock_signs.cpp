#include "core/data/clock_signs.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

namespace tlnp {
namespace {

bool is_between(double value, double low, double high) { return value >= low && value <= high; }

// As yymmdd, yyyymmdd or with a time after that.
bool spells_day(double value) {
  if (value > 2.1e13) return false;
  while (value > 2.1e7) value = std::floor(value / 100);
  return (is_between(value, 1e5, 1e6) || value > 1.9e7) &&
         is_between(std::fmod(value, 100), 1, 31) &&
         is_between(std::fmod(std::floor(value / 100), 100), 1, 12);
}

// As yyyymm or yyyyww.
bool spells_period(double value) {
  return is_between(value, 1.9e5, 2.1e5) && is_between(std::fmod(value, 100), 1, 53);
}

// `sorted` are the distinct values.
int dated(const std::vector<double>& sorted, bool whole, bool one_way) {
  const double low = sorted.front();
  const double high = sorted.back();
  for (const auto spells : {spells_day, spells_period}) {
    if (whole && std::all_of(sorted.begin(), sorted.end(), spells)) return 2;
  }
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    // From 1985 to 2040. A measurement is unlikely to come in whole minutes.
    if (low > 4.7e8 * per_second && high < 2.2e9 * per_second) {
      const auto on_minute = [&](double x) { return std::fmod(x, 60 * per_second) == 0; };
      return std::all_of(sorted.begin(), sorted.end(), on_minute) ? 2 : 1;
    }
  }
  // R's days, a spreadsheet's and Julian ones, and years, which are often a person's or a
  // building's.
  const bool days = (low > 5400 && high < 25600) || (low > 31000 && high < 51200) ||
                    (low > 2446000 && high < 2466200);
  return static_cast<int>((whole && days) || (one_way && low >= 1900 && high <= 2100));
}

}  // namespace

ClockSigns clock_signs(const double* values, size_t rows) {
  constexpr size_t kLongestCycle = 366;
  std::vector<double> known;
  std::copy_if(values, values + rows, std::back_inserter(known),
               [](double x) { return std::isfinite(x); });
  size_t rises = 0;
  size_t falls = 0;
  for (size_t i = 1; i < known.size(); ++i) {
    rises += static_cast<size_t>(known[i] > known[i - 1]);
    falls += static_cast<size_t>(known[i] < known[i - 1]);
  }
  const size_t starts = std::min(rises, falls);
  const bool steady = 20 * starts <= rises + falls;
  if (known.size() < 20 || (!steady && known[0] < 5400)) return {};

  std::sort(known.begin(), known.end());
  const size_t tenth = known.size() / 10;
  const double range = known.back() - known.front();
  const double low_tail = (known[tenth] - known.front()) / range;
  const double high_tail = (known.back() - known[known.size() - 1 - tenth]) / range;
  known.erase(std::unique(known.begin(), known.end()), known.end());
  if (known.size() < 3) return {};
  const bool whole =
      std::all_of(known.begin(), known.end(), [](double x) { return x == std::round(x); });
  // Ages, percentages and hours are often even too.
  const bool counts = known.back() > 120 || (whole && known.front() <= 1 && known.back() > 31);
  ClockSigns signs;
  // Stacked series start afresh, but so does a cycle such as the hour of the day.
  signs.one_way = steady && (starts <= 1 || known.size() > kLongestCycle);
  signs.dated = dated(known, whole, signs.one_way);
  // Records grow or trail off, so dates need only one sharp end.
  const double tail =
      signs.dated > 0 ? std::min(low_tail, high_tail) : std::max(low_tail, high_tail);
  signs.even = counts && known.size() >= 20 && tail <= 0.2;
  return signs;
}

}  // namespace tlnp
