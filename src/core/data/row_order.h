#pragma once

#include <cstddef>

namespace tlnp {

// What a column's values show of the order of the rows.
struct OrderedColumn {
  bool informative =
      false;            // It varies, and is not values dealt in turn, such as 1, 2, 3, 1, 2, 3.
  double spread = 0;    // Of the ranks, as a share of that with no ties.
  size_t repeated = 0;  // The values that several rows have.
};

// Writes the ranks with a mean of 0 and a standard deviation of 1. Ties share their mean rank, and
// missing values come last.
OrderedColumn standardise_ranks(const double* values, size_t rows, double* ranks);

}  // namespace tlnp
