#include "core/training/descent.h"

#include <cmath>
#include <stdexcept>

#include "core/training/batches.h"

namespace tlnp {
namespace {

void clip_norm(Parameters& gradient, double limit) {
  if (std::isinf(limit)) return;
  double squares = 0;
  for (const float slope : gradient) squares += static_cast<double>(slope) * slope;
  if (squares <= limit * limit) return;
  const auto factor = static_cast<float>(limit / std::sqrt(squares));
  for (float& slope : gradient) slope *= factor;
}

class EarlyStopping {
 public:
  explicit EarlyStopping(const DescentSettings& settings) : settings_(settings) {}

  bool should_stop(double loss, const Parameters& parameters) {
    if (loss < best_loss_) {
      best_loss_ = loss;
      best_ = parameters;
    }
    if (loss >= last_gain_ - settings_.min_improvement) return ++stalled_ >= settings_.patience;
    last_gain_ = loss;
    stalled_ = 0;
    return false;
  }

  const Parameters& best() const { return best_; }

 private:
  const DescentSettings& settings_;
  Parameters best_;
  double best_loss_ = INFINITY, last_gain_ = INFINITY;
  size_t stalled_ = 0;
};

bool all_finite(const Parameters& parameters) {
  return std::all_of(parameters.begin(), parameters.end(),
                     [](float value) { return std::isfinite(value); });
}

}  // namespace

Fitted descend(Objective& objective, TileSpan x, const Problem& problem, Parameters parameters,
               const DescentSettings& settings) {
  const bool validates = settings.validation_share > 0;
  std::vector<Stratum> training = problem.strata;
  const WeightedTiles validation =
      validates ? weigh_tiles(x, split_off(training, settings.validation_share)) : WeightedTiles();
  Batches batches(x, training, settings.batch_rows, Random::task_seed(problem.seed, 1));
  const size_t steps =
      settings.steps_per_epoch > 0 ? settings.steps_per_epoch : batches.per_epoch();
  Optimizer optimizer(settings.optimizer, parameters.size());
  Schedule schedule(settings.schedule, settings.optimizer.learning_rate);
  EarlyStopping stopping(settings);
  Parameters gradient;
  std::vector<Epoch> curve;

  while (curve.size() < settings.epochs) {
    Epoch epoch{0, NAN, schedule.rate(curve.size())};
    for (size_t step = 0; step < steps; ++step) {
      epoch.training_loss += objective.loss_and_gradient(parameters, batches.next(), gradient);
      objective.add_lasso(parameters, gradient);
      clip_norm(gradient, settings.max_gradient_norm);
      optimizer.step(epoch.learning_rate, gradient, parameters);
      objective.network().store_state(parameters.data());
    }
    if (!std::isfinite(epoch.training_loss) || !all_finite(parameters)) {
      throw std::runtime_error(
          "Training diverged. Lower `learning_rate` or set `max_grad_norm` in tlnp_control(), and "
          "leave the predictors scaled.");
    }
    epoch.training_loss /= static_cast<double>(steps);
    if (validates) epoch.validation_loss = objective.loss(parameters, validation);
    curve.push_back(epoch);
    schedule.observe(validates ? epoch.validation_loss : epoch.training_loss);
    if (validates && stopping.should_stop(epoch.validation_loss, parameters)) break;
  }
  return {stopping.best().empty() ? parameters : stopping.best(), curve};
}

}  // namespace tlnp
