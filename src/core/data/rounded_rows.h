#pragma once

#include <cstddef>
#include <vector>

#include "core/data/encoder.h"

namespace tlnp {

// For each row, a row of which it is a copy with fewer digits, or else itself. None is named unless
// such pairs far outnumber those that are a little further apart, which tell what chance gives.
std::vector<size_t> unrounded_rows(const Table& table);

}  // namespace tlnp
