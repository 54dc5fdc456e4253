#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/data/encoder.h"

namespace tlnp {

// Hashes of each row's values, which are the same on every platform. There is one for each quarter
// of the columns: the even and the odd ones of the first half, then those of the second. They are
// whole numbers under 2^51, so that doubles hold their sums exactly.
using RowKeys = std::array<std::vector<double>, 4>;

RowKeys row_keys(const Table& table);

// A whole number under 2^32.
double text_key(std::string_view text);

}  // namespace tlnp
