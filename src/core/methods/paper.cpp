// The paper's algorithm, for a target and a source that both have abnormal rows.

#include <algorithm>
#include <cmath>

#include "core/methods/choice.h"

namespace tlnp {
namespace {

// Appendix E: a target-only fit to the first rows sets the bound, by its error on the others.
double variance_bound(const Workbench& bench, size_t reference_rows, const TunerSettings& tuner) {
  const std::vector<Trial> trials = tune(bench, grid(bench, {1}, {0}, 0, reference_rows), tuner);
  const Trial& reference = trials[best_trial(trials, 1, 0)];
  const std::vector<float> scores =
      bench.score(reference.point.model, reference.fitted.parameters, kTargetAbnormal);
  const double miss =
      miss_rate(scores, bench.groups()[kTargetAbnormal].weights, reference.cut, reference_rows);
  const double variance_of_sign = 4 * miss * (1 - miss);
  return miss + std::sqrt(variance_of_sign / static_cast<double>(scores.size() - reference_rows));
}

}  // namespace

Result fit_paper(const Workbench& bench, const Fields& plan) {
  const TunerSettings tuner = read_tuner(plan);
  const size_t reference_rows = plan.count("reference_rows");
  Choice choice{tune_grid(bench, plan.get<Numbers>("lambda_source"), reference_rows, tuner)};
  const std::vector<Errors> errors = errors_of(choice.trials);
  const double lowest = lowest_target_miss(errors);
  choice.target_bound = reference_rows > 0
                            ? std::max(lowest, variance_bound(bench, reference_rows, tuner))
                            : lowest + plan.number("slack");
  choice.chosen = select_candidate(errors, choice.target_bound);
  return keep_choice(bench, plan, choice);
}

}  // namespace tlnp
