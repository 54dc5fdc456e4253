#pragma once

#include <cstddef>
#include <vector>

#include "core/data/fields.h"
#include "core/data/groups.h"
#include "core/data/scale.h"
#include "core/data/tiles.h"
#include "core/runtime/context.h"

namespace tlnp {

// A view of the host's columns. A category holds its level, counted from 1.
struct Table {
  std::vector<const double*> columns;
  size_t rows = 0;
};

struct ColumnRule {
  size_t levels = 0;  // Above 0 for a category, which becomes one indicator per level.
  bool scaled = true;
  bool flags_missing = false;  // Adds an indicator of missing values after a numeric column.
  Scale scale;

  size_t width() const { return levels > 0 ? levels : 1 + static_cast<size_t>(flags_missing); }
};

// Turns columns into tiles, by the same code when fitting and when predicting.
struct Encoder {
  Scaling scaling;
  std::vector<ColumnRule> rules;

  // From `scaling`, and for each column the fields of its rule and those of its scale that are
  // read.
  explicit Encoder(const Fields& arrays);

  size_t width() const;

  // Writes whole tiles, with zeros after the last row.
  void encode(const Table& table, size_t first_row, size_t rows, float* tiles) const;

  TileMatrix encode_groups(const Table& table, const Groups& groups, Context& context) const;
};

}  // namespace tlnp
