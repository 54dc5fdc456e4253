#include "core/detector.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace tlnp {
namespace {

constexpr size_t kBlockRows = kChunkTiles * kTileRows;

void score_block(const Detector& detector, const Table& table, size_t first, size_t rows,
                 Context& context, double* scores) {
  std::map<Scaling, TileMatrix> views;
  TileMatrix member_scores(tiles_for(rows), 1);
  std::fill_n(scores, rows, 0.0);
  for (const Member& member : detector.ensemble.members) {
    context.checkpoint();
    const ScaledModel& scaled = detector.models[member.model];
    auto view = views.find(scaled.scaling);
    if (view == views.end()) {
      view = views.try_emplace(scaled.scaling, tiles_for(rows), detector.encoder.width()).first;
      detector.encoder.encode(table, first, rows, scaled.scaling, view->second.data());
    }
    const float* values = member_scores.data();
    scaled.model->score(member.parameters, view->second.span(), member_scores.data());
    for (size_t row = 0; row < rows; ++row) {
      // Rounded before it is added, as Arm's compilers would fuse the two.
      const volatile double term = member.weight * values[row];
      scores[row] += term;
    }
  }
  for (size_t row = 0; row < rows; ++row) scores[row] += detector.ensemble.intercept;
  detector.novelty.raise(table, first, rows, scores);
}

}  // namespace

void Detector::score(const Table& table, Context& context, double* scores) const {
  bool needs_host = false;
  bool intact = table.columns.size() == encoder.rules.size() &&
                (novelty.centers.empty() || novelty.fits(table.columns.size()));
  for (const Member& member : ensemble.members) {
    intact = intact && member.model < models.size() &&
             models[member.model].model->accepts(member.parameters);
    needs_host = needs_host || (intact && models[member.model].model->needs_host());
  }
  if (!intact) throw std::invalid_argument("The detector is damaged. Fit it again.");
  if (table.rows == 0) return;

  // A model outside the core is slow to call, so it gets all rows at once.
  if (needs_host || table.rows <= kBlockRows) {
    return score_block(*this, table, 0, table.rows, context, scores);
  }
  context.run((table.rows + kBlockRows - 1) / kBlockRows, [&](size_t block) {
    const size_t first = block * kBlockRows;
    score_block(*this, table, first, std::min(kBlockRows, table.rows - first), context,
                scores + first);
  });
}

}  // namespace tlnp
