#include "core/data/encoder.h"

#include <algorithm>
#include <cmath>

namespace tlnp {
namespace {

constexpr size_t kRowsPerTask = 32 * kTileRows;

void encode_column(const ColumnRule& rule, const double* values, size_t count, Scaling scaling,
                   float* features) {
  if (rule.levels > 0) {
    for (size_t i = 0; i < count; ++i) {
      if (values[i] >= 1 && values[i] <= static_cast<double>(rule.levels)) {
        features[(static_cast<size_t>(values[i]) - 1) * kTileRows + i] = 1;
      }
    }
    return;
  }
  rule.scale.apply(rule.scaled ? scaling : Scaling::kNone, values, count, features);
  if (!rule.flags_missing) return;
  for (size_t i = 0; i < count; ++i) features[kTileRows + i] = std::isnan(values[i]) ? 1 : 0;
}

}  // namespace

Encoder::Encoder(const Fields& arrays)
    : scaling(choose<Scaling>(arrays.get<std::string>("scaling"),
                              {"robust", "rank", "standard", "none"})),
      rules(arrays.get<Numbers>("levels").size()) {
  for (size_t j = 0; j < rules.size(); ++j) {
    const auto own = [&](const char* name) { return arrays.sized(name, rules.size())[j]; };
    rules[j] = {as_count(own("levels")), own("scaled") != 0, own("flags_missing") != 0, {}};
    Scale& scale = rules[j].scale;
    scale.median = own("median");
    if (scaling == Scaling::kRobust) {
      scale.spread = own("spread");
    } else if (scaling == Scaling::kStandard) {
      scale.mean = own("mean");
      scale.deviation = own("deviation");
    } else if (scaling == Scaling::kRank) {
      scale.knots = arrays.get<Series>("knots").at(j);
      scale.knot_scores = arrays.get<Series>("knot_scores").at(j);
      require(!scale.knots.empty() && scale.knots.size() == scale.knot_scores.size());
    }
  }
}

size_t Encoder::width() const {
  size_t total = 0;
  for (const ColumnRule& rule : rules) total += rule.width();
  return total;
}

void Encoder::encode(const Table& table, size_t first_row, size_t rows, float* tiles) const {
  const size_t tile_size = width() * kTileRows;
  std::fill_n(tiles, tiles_for(rows) * tile_size, 0.0F);
  for (size_t column = 0; column < rules.size(); ++column) {
    const double* values = table.columns[column] + first_row;
    for (size_t row = 0; row < rows; row += kTileRows) {
      encode_column(rules[column], values + row, std::min(kTileRows, rows - row), scaling,
                    tiles + row / kTileRows * tile_size);
    }
    tiles += rules[column].width() * kTileRows;
  }
}

TileMatrix Encoder::encode_groups(const Table& table, const Groups& groups,
                                  Context& context) const {
  require(table.columns.size() == rules.size());
  struct Piece {
    size_t first_row, rows, first_tile;
  };
  std::vector<Piece> pieces;
  for (const Group& group : groups) {
    for (size_t row = 0; row < group.rows; row += kRowsPerTask) {
      pieces.push_back({group.first_row + row, std::min(kRowsPerTask, group.rows - row),
                        (group.first_slot + row) / kTileRows});
    }
  }
  TileMatrix encoded(tiles_for(groups.back().end_slot()), width());
  context.run(pieces.size(), [&](size_t i) {
    encode(table, pieces[i].first_row, pieces[i].rows, encoded.tile(pieces[i].first_tile));
  });
  return encoded;
}

}  // namespace tlnp
