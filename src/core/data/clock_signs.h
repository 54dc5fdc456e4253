#pragma once

#include <cstddef>

namespace tlnp {

// What suggests that a column of numbers tells when a row was made, and not what it was like.
struct ClockSigns {
  bool one_way = false;  // It rises along the rows, or falls, but for a few fresh starts.
  bool even = false;     // Its many values have no tails, as those of a count.
  int dated = 0;         // 1 if its values could be dates, and 2 if they could be little else.
};

// Values that are not finite are skipped.
ClockSigns clock_signs(const double* values, size_t rows);

}  // namespace tlnp
