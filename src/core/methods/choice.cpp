#include "core/methods/choice.h"

namespace tlnp {
namespace {

Fields record_of(const Choice& choice, const Groups& groups) {
  const std::vector<Trial>& trials = choice.trials;
  Series curves;
  for (const Trial& trial : trials) curves.push_back(trial.fitted.flat_curve());
  Numbers abnormal_weights;  // By domain.
  for (size_t g = 0; g < groups.size(); ++g) {
    if (groups[g].abnormal) abnormal_weights.push_back(trials[choice.chosen].weights[g]);
  }
  return {{{"model", collect(trials, [](const Trial& t) { return t.point.model + 1; })},
           {"lambda_target", collect(trials, [](const Trial& t) { return t.point.lambda_target; })},
           {"lambda_source", collect(trials, [](const Trial& t) { return t.point.lambda_source; })},
           {"lambda_normal", collect(trials, &Trial::lambda_normal)},
           {"type1", collect(trials, &Trial::type1)},
           {"type2_target", collect(trials, &Trial::target_miss)},
           {"type2_source", collect(trials, &Trial::source_miss)},
           {"admissible", collect(trials, &Trial::admissible)},
           {"converged", collect(trials, &Trial::converged)},
           {"curve", curves},
           {"chosen", Numbers{static_cast<double>(choice.chosen + 1)}},
           {"target_bound", Numbers{choice.target_bound}},
           {"abnormal_weights", abnormal_weights}}};
}

}  // namespace

TunerSettings read_tuner(const Fields& plan) {
  const auto& band = plan.get<Numbers>("band");
  return {plan.number("alpha"),
          band.at(0),
          band.at(1),
          choose<Search>(plan.get<std::string>("search"),
                         {"shift", "bisection", "increment", "unweighted"}),
          plan.number("lambda_limit"),
          plan.count("max_tries"),
          plan.number("increment"),
          plan.number("sums") != 0};
}

std::vector<Errors> errors_of(const std::vector<Trial>& trials) {
  std::vector<Errors> errors;
  errors.reserve(trials.size());
  for (const Trial& trial : trials) {
    errors.push_back({trial.type1, trial.target_miss, trial.source_miss, trial.admissible});
  }
  return errors;
}

size_t best_trial(const std::vector<Trial>& trials, double target_weight, double source_weight) {
  std::vector<Errors> errors = errors_of(trials);
  for (Errors& error : errors) {
    error.target_miss =
        or_zero(error.target_miss) * target_weight + or_zero(error.source_miss) * source_weight;
    error.source_miss = NAN;
  }
  return select_candidate(errors, INFINITY);
}

Result keep_choice(const Workbench& bench, const Fields& plan, const Choice& choice) {
  const Trial& chosen = choice.trials[choice.chosen];
  const std::vector<CrossFit> fits = cross_fit(
      bench, {{chosen.point.model, chosen.weights, choice.penalty_scale}}, plan.count("folds"));
  return {{{{chosen.point.model, 1, chosen.fitted.parameters}}, -chosen.cut},
          hold_out(fits, bench.groups(), plan.count("folds"),
                   [](size_t /*fold*/) { return Numbers{1}; }),
          record_of(choice, bench.groups())};
}

}  // namespace tlnp
