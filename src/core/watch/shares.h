#pragma once

#include <algorithm>
#include <cmath>

namespace tlnp {

// The share of some rows that show an event, and the independent rows that they are worth.
struct Share {
  double value, size;
};

// The signed root of the likelihood ratio of two shares, which is about standard normal far into
// its tails. Half a row is first moved from the higher to the lower, for continuity.
inline double share_difference(const Share& one, const Share& other) {
  const double pooled = (one.value * one.size + other.value * other.size) / (one.size + other.size);
  const double excess = (one.value - pooled) * one.size;
  const double gap = std::copysign(std::max(std::abs(excess) - 0.5, 0.0), excess);
  const auto term = [](double expected, double more) {
    return expected > 0 && expected + more > 0 ? (expected + more) * std::log1p(more / expected)
                                               : 0;
  };
  const double deviance = term(pooled * one.size, gap) + term((1 - pooled) * one.size, -gap) +
                          term(pooled * other.size, -gap) + term((1 - pooled) * other.size, gap);
  return std::copysign(std::sqrt(std::max(2 * deviance, 0.0)), gap);
}

// The chance that Student's t exceeds a positive value, by Wallace's approximation.
inline double student_tail(double t, double freedom) {
  freedom = std::min(freedom, 1e9);
  const double z =
      std::sqrt(freedom * std::log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3);
  return std::erfc(z / std::sqrt(2.0)) / 2;
}

}  // namespace tlnp
