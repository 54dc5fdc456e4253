#include "core/methods/paper.h"

#include <algorithm>
#include <cmath>

#include "core/methods/selection.h"

namespace tlnp {
namespace {

constexpr double kReferenceShare = 0.3;  // Of the target's abnormal rows, in Appendix E.

// Without `by_source`, the source's error plays no part in the choice.
std::vector<Errors> errors_of(const std::vector<Trial>& trials, bool by_source = true) {
  std::vector<Errors> errors;
  errors.reserve(trials.size());
  for (const Trial& trial : trials) {
    errors.push_back(
        {trial.type1, trial.target_miss, by_source ? trial.source_miss : NAN, trial.admissible});
  }
  return errors;
}

size_t best_on_target(const std::vector<Trial>& trials) {
  return select_candidate(errors_of(trials, false), INFINITY);
}

// One point per model and pair (lambda_T, lambda_S), on the first `target_rows` abnormal rows.
std::vector<GridPoint> grid(const Workbench& bench,
                            const std::vector<std::pair<double, double>>& lambdas,
                            size_t target_rows) {
  std::vector<GridPoint> points;
  for (size_t model = 0; model < bench.models().size(); ++model) {
    for (const auto& [target, source] : lambdas) {
      points.push_back({model, target, source, 0, target_rows});
    }
  }
  return points;
}

// Appendix E: a target-only fit to the first rows sets the bound, by its error on the others.
double variance_bound(const Workbench& bench, size_t reference_rows, const TunerSettings& tuner) {
  const std::vector<Trial> trials = tune(bench, grid(bench, {{1, 0}}, reference_rows), tuner);
  const Trial& reference = trials[best_on_target(trials)];
  const std::vector<float> scores =
      bench.score(reference.point.model, reference.fitted.parameters, kTargetAbnormal);
  const double miss =
      miss_rate(scores, bench.groups()[kTargetAbnormal].weights, reference.cut, reference_rows);
  const double variance_of_sign = 4 * miss * (1 - miss);
  return miss + std::sqrt(variance_of_sign / static_cast<double>(scores.size() - reference_rows));
}

Choice choose_by_transfer(const Workbench& bench, const PaperSettings& settings) {
  const size_t rows = bench.groups()[kTargetAbnormal].rows;
  const size_t reference_rows =
      settings.method == "paper_variance"
          ? static_cast<size_t>(std::round(kReferenceShare * static_cast<double>(rows)))
          : 0;
  Choice choice{tune_grid(bench, settings.lambda_source, reference_rows, settings.tuner)};
  const std::vector<Errors> errors = errors_of(choice.trials);
  const double lowest = lowest_target_miss(errors);
  choice.target_bound =
      reference_rows > 0
          ? std::max(lowest, variance_bound(bench, reference_rows, settings.tuner))
          : lowest + settings.selection_constant / std::sqrt(static_cast<double>(rows));
  choice.chosen = select_candidate(errors, choice.target_bound);
  return choice;
}

// Ordinary classification: every row weighs the same, and the threshold is moved afterwards.
TunerSettings unweighted(TunerSettings tuner) {
  tuner.search = Search::kUnweighted;
  tuner.sums = true;
  return tuner;
}

}  // namespace

Choice choose_as_paper(const Workbench& bench, const PaperSettings& settings) {
  const size_t target_rows = bench.groups()[kTargetAbnormal].rows;
  const size_t source_rows = source_abnormal_rows(bench.groups());
  std::string method = settings.method;
  if (method == "paper" || method == "paper_variance") {
    if (target_rows > 0 && source_rows > 0) return choose_by_transfer(bench, settings);
    method = "tlod";  // With one kind of abnormal row, there is one candidate.
  }

  TunerSettings tuner = settings.tuner;
  if (method == "target_threshold" || method == "pooled_threshold") tuner = unweighted(tuner);
  std::vector<std::pair<double, double>> lambdas;
  if (method == "pooled_np" || method == "pooled_threshold") {
    const auto pooled = static_cast<double>(target_rows + source_rows);
    lambdas.emplace_back(tuner.sums ? 1 : static_cast<double>(target_rows) / pooled,
                         tuner.sums ? 1 : static_cast<double>(source_rows) / pooled);
  } else {
    if (method != "source_np" && target_rows > 0) lambdas.emplace_back(1, 0);
    if (method == "source_np" || (method == "tlod" && source_rows > 0)) lambdas.emplace_back(0, 1);
  }

  Choice choice{tune(bench, grid(bench, lambdas, target_rows), tuner)};
  std::vector<Errors> errors = errors_of(choice.trials, false);
  for (size_t i = 0; i < errors.size(); ++i) {
    // Each baseline judges by the abnormal rows that it counts as its own.
    const Trial& trial = choice.trials[i];
    if (method == "source_np" || target_rows == 0) {
      errors[i].target_miss = trial.source_miss;
    } else if (trial.point.lambda_target > 0 && trial.point.lambda_source > 0 && source_rows > 0) {
      errors[i].target_miss = trial.target_miss * static_cast<double>(target_rows) +
                              trial.source_miss * static_cast<double>(source_rows);
    }
  }
  choice.chosen = select_candidate(errors, INFINITY);
  return choice;
}

}  // namespace tlnp
