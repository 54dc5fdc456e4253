#pragma once

#include <cstddef>
#include <vector>

namespace tlnp {

enum class Scaling { kRobust, kRank, kStandard, kNone };

// What the encoder knows of one numeric column.
struct Scale {
  double median = 0;  // Also stands in for missing values.
  double spread = 1;
  double mean = 0;
  double deviation = 1;
  std::vector<double> knots;  // Increasing quantiles, and the normal score of each.
  std::vector<double> knot_scores;

  // Scales `count` values. Every result is finite, and a missing value becomes the median's.
  void apply(Scaling scaling, const double* values, size_t count, float* scaled) const;
};

// The first `target_rows` values are the target's. They set the robust and rank scales if they
// vary, so that adding a source does not change how the target is read. `holders` are the rows'
// units.
Scale learn_scale(const double* values, const double* holders, size_t rows, size_t target_rows);

}  // namespace tlnp
