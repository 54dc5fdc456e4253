#include "core/data/giveaways.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

namespace tlnp {

bool gives_away(const double* values, size_t normal_rows, size_t rows, bool is_category) {
  const double* abnormal = values + normal_rows;
  const auto separates = [&](auto holds) {
    const auto share = [&](const double* first, const double* end) {
      return static_cast<double>(std::count_if(first, end, holds)) /
             static_cast<double>(end - first);
    };
    return share(abnormal, values + rows) >= 0.95 && share(values, abnormal) < 0.005;
  };
  const auto is_gap = [](double x) { return std::isnan(x); };
  std::vector<double> sorted;
  std::remove_copy_if(abnormal, values + rows, std::back_inserter(sorted), is_gap);
  std::sort(sorted.begin(), sorted.end());
  if (is_category) {
    return separates([&](double x) {
      const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), x);
      return end - first > 1;
    });
  }
  if (separates(is_gap)) return true;
  const size_t edge = sorted.size() / 20;
  return !sorted.empty() &&
         (separates([&](double x) { return x >= sorted[edge]; }) ||
          separates([&](double x) { return x <= sorted[sorted.size() - 1 - edge]; }));
}

}  // namespace tlnp
