#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/data/encoder.h"

namespace tlnp {

// The one-class score of saved format 2: how far a row lies from the normal rows, in its farthest
// column.
struct Farthest {
  // For each column, its center and the unit of distance on either side. A unit of 0 leaves it out.
  std::vector<double> centers, below, above;
  double intercept = 0, slope = 1;

  bool fits(size_t columns) const {
    return centers.size() == columns && below.size() == columns && above.size() == columns;
  }

  // Raises each score to intercept + slope * log(distance), where that is higher.
  void raise(const Table& table, size_t first, size_t rows, double* scores) const {
    constexpr double kNearest = 1e-3;
    constexpr double kFarthest = 1e9;
    if (centers.empty()) return;
    std::vector<double> distances(rows, kNearest);
    for (size_t j = 0; j < centers.size(); ++j) {
      if (!(below[j] > 0 && above[j] > 0)) continue;
      const double* values = table.columns[j] + first;
      for (size_t row = 0; row < rows; ++row) {
        // A missing value compares false, and so changes nothing.
        const double offset = values[row] - centers[j];
        distances[row] = std::max(distances[row], std::max(offset / above[j], -offset / below[j]));
      }
    }
    for (size_t row = 0; row < rows; ++row) {
      const double novelty = intercept + slope * std::log(std::min(distances[row], kFarthest));
      scores[row] = std::max(scores[row], novelty);
    }
  }
};

}  // namespace tlnp
