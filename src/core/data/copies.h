#pragma once

// Rows that are the same. Discrete data repeats by nature, so only rows that chance would not
// repeat are evidence.

#include "core/data/row_keys.h"

namespace tlnp {

// For each row, the first of the rows of its class that it is a copy of.
std::vector<size_t> first_copies(const RowKeys& keys, const std::vector<bool>& abnormal);

// The sources' rows that are the target's.
std::vector<size_t> overlapping_rows(const RowKeys& keys, const std::vector<bool>& abnormal,
                                     const std::vector<bool>& in_source);

// Whether each row would all but never be met again by chance.
std::vector<bool> telling_rows(const RowKeys& keys);

}  // namespace tlnp
