#include "core/models/network_model.h"

#include "core/training/newton.h"

namespace tlnp {
namespace {

class NetworkTrainer final : public Trainer {
 public:
  NetworkTrainer(const NetworkModel& model, const TrainingSet& set) : model_(model), set_(set) {}

  Fitted train(const Problem& problem, const Parameters* start) const override {
    const TrainingSettings& settings = set_.settings;
    const std::unique_ptr<Network> network = model_.network();
    Objective objective(*network, set_.loss, settings.penalty.times(problem.penalty_scale),
                        set_.context);
    Random random(problem.seed);
    const Parameters initial = network->initial(random);
    if (settings.newton && model_.linear_from()) {
      return solve_newton(objective, set_.x.span(), problem, start != nullptr ? *start : initial,
                          settings.tolerance);
    }
    return descend(objective, set_.x.span(), problem, initial, settings.descent);
  }

 private:
  const NetworkModel& model_;
  const TrainingSet& set_;
};

}  // namespace

std::unique_ptr<Trainer> NetworkModel::trainer(const TrainingSet& set) const {
  return std::make_unique<NetworkTrainer>(*this, set);
}

void NetworkModel::score(const Parameters& parameters, TileSpan x, float* scores) const {
  network()->score(parameters.data(), x, scores);
}

}  // namespace tlnp
