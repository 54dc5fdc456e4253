#pragma once

// A quantile is some row's value, and a fit may hold none that under three units have.

#include <cstddef>
#include <vector>

namespace tlnp {

// Every `stride`-th row of a column, with the unit that holds it.
struct HeldValues {
  const double* values;
  const double* holders;
  size_t rows, stride;
};

// Moves each of the `quantiles` that too few hold a quarter of the way to the next lower value, and
// the lowest one upwards. Their order stays, and so does their link to the column's units.
void disguise(const HeldValues& column, std::vector<double>& quantiles);

}  // namespace tlnp
