#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <tuple>
#include <vector>

namespace tlnp {

// A candidate's errors on the training rows. An error without rows is NaN, and decides nothing.
struct Errors {
  double type1, target_miss, source_miss;
  bool admissible;
};

inline double or_zero(double error) { return std::isnan(error) ? 0 : error; }

inline double lowest_target_miss(const std::vector<Errors>& candidates) {
  double lowest = INFINITY;
  for (const Errors& errors : candidates) {
    if (errors.admissible) lowest = std::min(lowest, or_zero(errors.target_miss));
  }
  return lowest;
}

// Steps 2 and 3 of the paper: of the admissible candidates whose target error is within the bound,
// the one with the lowest source error. Ties go to the lower target error, then Type-I error.
inline size_t select_candidate(const std::vector<Errors>& candidates, double target_bound) {
  const auto rank = [&](const Errors& errors) {
    const double target = or_zero(errors.target_miss);
    return std::make_tuple(!errors.admissible, target > target_bound + 1e-12,
                           or_zero(errors.source_miss), target, errors.type1);
  };
  const auto best =
      std::min_element(candidates.begin(), candidates.end(),
                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  if (best == candidates.end() || !best->admissible) {
    throw std::invalid_argument("No candidate has a Type-I error within the band.");
  }
  return static_cast<size_t>(best - candidates.begin());
}

}  // namespace tlnp
