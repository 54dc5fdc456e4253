#include "core/data/row_keys.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/runtime/random.h"

namespace tlnp {
namespace {

// The last bits are rounded away, as a trip through a text file changes them.
uint64_t value_bits(double value) {
  constexpr unsigned kDropped = 16;
  if (std::isnan(value)) return UINT64_MAX;
  if (value == 0) return 0;
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits + (uint64_t{1} << (kDropped - 1))) >> kDropped;
}

}  // namespace

RowKeys row_keys(const Table& table) {
  const size_t half = (table.columns.size() + 1) / 2;
  RowKeys keys;
  std::vector<uint64_t> sums(table.rows);
  for (size_t quarter = 0; quarter < keys.size(); ++quarter) {
    std::fill(sums.begin(), sums.end(), 0);
    for (size_t j = 0; j < table.columns.size(); ++j) {
      if ((j < half ? 0 : 2) + j % 2 != quarter) continue;
      const uint64_t salt = Random(j).next();
      for (size_t row = 0; row < table.rows; ++row) {
        sums[row] += Random(salt ^ value_bits(table.columns[j][row])).next();
      }
    }
    keys[quarter].reserve(table.rows);
    for (const uint64_t sum : sums) keys[quarter].push_back(static_cast<double>(sum >> 13U));
  }
  return keys;
}

double text_key(std::string_view text) {
  uint64_t state = 0;
  for (const char letter : text) state = Random(state ^ static_cast<unsigned char>(letter)).next();
  return static_cast<double>(state >> 32U);
}

}  // namespace tlnp
