#include "core/methods/workbench.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tlnp {

Workbench::Workbench(std::vector<TileMatrix> views, Groups groups, std::vector<ViewedModel> models,
                     const std::vector<TrainingSettings>& settings, const Loss& loss, uint64_t seed,
                     Context& context)
    : groups_(std::move(groups)),
      models_(std::move(models)),
      loss_(loss),
      seed_(seed),
      context_(context),
      views_(std::move(views)) {
  for (size_t m = 0; m < models_.size(); ++m) {
    sets_.push_back({views_.at(models_[m].view), groups_, loss, settings.at(m), context});
    trainers_.push_back(models_[m].model->trainer(sets_.back()));
  }
}

std::vector<float> Workbench::score(size_t model, const Parameters& parameters,
                                    size_t group) const {
  const Group& rows = groups_[group];
  if (rows.rows == 0) return {};
  const TileSpan x = sets_[model].x.span().slice(rows.first_slot / kTileRows, tiles_for(rows.rows));
  std::vector<float> scores(x.rows());
  models_[model].model->score(parameters, x, scores.data());
  scores.resize(rows.rows);
  if (!std::all_of(scores.begin(), scores.end(),
                   [](float score) { return std::isfinite(score); })) {
    throw std::runtime_error(
        "A model gave scores that are not finite. Leave the predictors scaled, or raise its "
        "penalty.");
  }
  return scores;
}

}  // namespace tlnp
