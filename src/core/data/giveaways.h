#pragma once

// Columns that alone all but separate the target's classes, as one recorded after the outcome does.

#include <cstddef>

namespace tlnp {

// Whether one cut, the gaps, or one set of labels holds 95% of the abnormal rows and under 0.5% of
// the normal ones, which come first.
bool gives_away(const double* values, size_t normal_rows, size_t rows, bool is_category);

}  // namespace tlnp
