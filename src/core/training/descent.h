#pragma once

#include "core/training/fitted.h"
#include "core/training/objective.h"
#include "core/training/optimizer.h"
#include "core/training/schedule.h"

namespace tlnp {

struct DescentSettings {
  size_t epochs;
  size_t steps_per_epoch;  // 0 for one pass over the rows.
  size_t batch_rows;
  double validation_share;  // 0 turns early stopping off.
  size_t patience;
  double min_improvement;
  double max_gradient_norm;
  OptimizerSettings optimizer;
  ScheduleSettings schedule;
};

// Minibatch gradient descent. With validation rows, which are set aside once, it returns the
// parameters of the epoch with the lowest validation loss.
Fitted descend(Objective& objective, TileSpan x, const Problem& problem, Parameters parameters,
               const DescentSettings& settings);

}  // namespace tlnp
