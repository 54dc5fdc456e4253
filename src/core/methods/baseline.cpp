// The paper's baselines: tunes the given pairs of weights, and keeps the one that misses least.

#include "core/methods/choice.h"

namespace tlnp {

Result fit_baseline(const Workbench& bench, const Fields& plan) {
  const std::vector<GridPoint> points =
      grid(bench, plan.get<Numbers>("lambda_target"), plan.get<Numbers>("lambda_source"), 0,
           bench.groups()[kTargetAbnormal].rows);
  Choice choice{tune(bench, points, read_tuner(plan))};
  choice.chosen =
      best_trial(choice.trials, plan.number("target_counts"), plan.number("source_counts"));
  return keep_choice(bench, plan, choice);
}

}  // namespace tlnp
