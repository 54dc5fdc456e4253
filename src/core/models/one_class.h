#pragma once

#include <cmath>
#include <vector>

#include "core/data/encoder.h"

namespace tlnp {

// Where one column's normal rows lie.
struct NormalRange {
  double center = 0;
  double below = 0, above = 0;  // The unit of distance on each side. 0 leaves the column out.
  double lowest = -HUGE_VAL, highest = HUGE_VAL;  // A value beyond these is far.
};

// How unlike the normal rows each row is.
struct Distances {
  std::vector<double> sum;  // Of the columns' squared distances, as far as each exceeds 1.
  std::vector<double> far;  // The number of far values.

  explicit Distances(size_t rows) : sum(rows), far(rows) {}
  void add(const NormalRange& range, size_t row, double value);
};

struct LearnedRanges {
  std::vector<NormalRange> ranges;
  Distances held_out;  // Each row's, from the ranges of the other folds.
};

// A column that is constant in the normal rows has its `deviations` as its unit. One whose
// deviation is NaN is left out. Only the first `given` columns have far values, as the rest are
// derived.
LearnedRanges learn_ranges(const Table& table, const std::vector<Row>& rows,
                           const std::vector<double>& deviations, size_t given, Context& context);

// The one-class score: a rising curve from a row's distance to the blend's scale.
struct OneClass {
  std::vector<NormalRange> ranges;
  std::vector<double> knots, heights;  // The knots are log(1 + distance), and rise.
  double last_slope;

  // From arrays with the names of these fields, and of the ranges'.
  explicit OneClass(const Fields& arrays);

  // Each far value counts as the distance of the last knot.
  double height(double sum, double far) const;
  void score(const Table& table, double* scores) const;
};

}  // namespace tlnp
