#pragma once

// The test for units. An arrangement of the rows puts some pairs together and others nearly
// together. If the first are clearly closer, the rows depend on each other.

#include <cstddef>
#include <vector>

namespace tlnp {

// A view of standardised ranks, column by column.
struct Ranks {
  const double* values;
  size_t rows, columns;
};

// In half squared steps: how much closer the pairs are, with its standard error, and how far
// `apart` the others are. The gain is a difference of two correlations.
struct Likeness {
  double gain = 0, error = 0, apart = 0;
};

// Neighbouring stretches of `scale` rows in this `order`, against those `far` rows apart. There is
// one result for each column, and a last one for their mean.
std::vector<Likeness> likeness_in_order(const Ranks& ranks, const std::vector<size_t>& order,
                                        size_t scale, size_t far);

// The same for rows with one `key`, against rows with the next. Columns that do not vary within a
// key are left out, as they may only be looked up from it.
std::vector<Likeness> likeness_by_key(const Ranks& ranks, const double* key);

}  // namespace tlnp
