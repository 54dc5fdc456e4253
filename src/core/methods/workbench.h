#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/data/encoder.h"
#include "core/methods/ensemble.h"

namespace tlnp {

// The training rows in each of their encodings, and one trainer per model: all that a method works
// with.
class Workbench {
 public:
  Workbench(std::vector<TileMatrix> views, Groups groups, std::vector<ViewedModel> models,
            const std::vector<TrainingSettings>& settings, const Loss& loss, uint64_t seed,
            Context& context);

  const Groups& groups() const { return groups_; }
  const std::vector<ViewedModel>& models() const { return models_; }
  const Loss& loss() const { return loss_; }
  Context& context() const { return context_; }
  uint64_t seed(uint64_t task) const { return Random::task_seed(seed_, task); }

  bool needs_host(size_t model) const {
    return loss_.needs_host() || models_[model].model->needs_host();
  }

  Fitted train(size_t model, const Problem& problem, const Parameters* start = nullptr) const {
    return trainers_[model]->train(problem, start);
  }

  // One score per row of the group.
  std::vector<float> score(size_t model, const Parameters& parameters, size_t group) const;

 private:
  Groups groups_;
  std::vector<ViewedModel> models_;
  const Loss& loss_;
  uint64_t seed_;
  Context& context_;
  std::vector<TileMatrix> views_;
  std::deque<TrainingSet> sets_;
  std::vector<std::unique_ptr<Trainer>> trainers_;
};

}  // namespace tlnp
