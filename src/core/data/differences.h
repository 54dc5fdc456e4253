#pragma once

// A signal may lie in the small difference between two columns that are nearly the same, such as a
// reading before and after. Penalties and trees both miss it, so it becomes a column.

#include "core/data/encoder.h"

namespace tlnp {

// second - slope * first
struct Difference {
  size_t first, second;
  double slope;
};

// The closest pairs, closest first, in the first rows and columns of a table of normal rows.
std::vector<Difference> find_differences(Table table);

}  // namespace tlnp
