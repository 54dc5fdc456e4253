#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/data/encoder.h"

namespace tlnp {

// A one-class score: how far a row lies from the normal rows, in its farthest column.
struct Novelty {
  std::vector<double> centers, spreads;  // One for each column. A spread of 0 leaves it out.
  double intercept = 0, slope = 1;

  // Raises each score to intercept + slope * log(distance), where that is higher.
  void raise(const Table& table, size_t first, size_t rows, double* scores) const {
    constexpr double kNearest = 1e-3;
    constexpr double kFarthest = 1e9;
    if (centers.empty()) return;
    std::vector<double> distances(rows, kNearest);
    for (size_t j = 0; j < centers.size(); ++j) {
      if (!(spreads[j] > 0)) continue;
      const double* values = table.columns[j] + first;
      for (size_t row = 0; row < rows; ++row) {
        // A missing value compares false, and so changes nothing.
        distances[row] = std::max(distances[row], std::abs(values[row] - centers[j]) / spreads[j]);
      }
    }
    for (size_t row = 0; row < rows; ++row) {
      const double novelty = intercept + slope * std::log(std::min(distances[row], kFarthest));
      scores[row] = std::max(scores[row], novelty);
    }
  }
};

}  // namespace tlnp
