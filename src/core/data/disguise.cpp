#include "core/data/disguise.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tlnp {
namespace {

constexpr size_t kFewestHolders = 3;

struct Surroundings {
  std::set<double> holders;
  double lower = -HUGE_VAL, higher = HUGE_VAL;
};

}  // namespace

void disguise(const HeldValues& column, std::vector<double>& quantiles) {
  std::map<double, Surroundings> around;
  for (const double quantile : quantiles) {
    if (std::isfinite(quantile)) around[quantile];
  }
  if (around.empty()) return;
  auto& [lowest, first] = *around.begin();
  for (size_t row = 0; row < column.rows; row += column.stride) {
    const double value = column.values[row];
    if (!std::isfinite(value)) continue;
    if (value > lowest) first.higher = std::min(first.higher, value);
    auto next = around.lower_bound(value);
    if (next != around.end() && next->first == value) {
      std::set<double>& holders = (next++)->second.holders;
      if (holders.size() < kFewestHolders) holders.insert(column.holders[row]);
    }
    if (next != around.end()) next->second.lower = std::max(next->second.lower, value);
  }
  for (double& quantile : quantiles) {
    if (!std::isfinite(quantile)) continue;
    const Surroundings& own = around.at(quantile);
    if (own.holders.size() >= kFewestHolders) continue;
    const double other = std::isfinite(own.lower) ? own.lower : own.higher;
    quantile = std::isfinite(other) ? 0.75 * quantile + 0.25 * other : 0;
  }
}

}  // namespace tlnp
