// Cross-fits the candidates, and weighs them by their held-out error on the target.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/normal_scores.h"
#include "core/methods/method.h"

namespace tlnp {
namespace {

std::vector<Candidate> read_candidates(const Fields& plan, const Groups& groups) {
  const auto& models = plan.get<Numbers>("model");
  std::vector<Candidate> candidates;
  for (size_t c = 0; c < models.size(); ++c) {
    GroupWeights weights;
    for (const Group& group : groups) {
      const auto& by_domain =
          plan.get<Series>(group.abnormal ? "abnormal_weights" : "normal_weights");
      weights.push_back(by_domain.at(c).at(group.domain));
    }
    candidates.push_back({static_cast<size_t>(models[c]) - 1, std::move(weights),
                          plan.get<Numbers>("penalty_scale").at(c),
                          static_cast<size_t>(plan.get<Numbers>("source").at(c))});
  }
  return candidates;
}

class Weigher {
 public:
  Weigher(const Workbench& bench, const std::vector<CrossFit>& fits, const Fields& plan)
      : abnormal_(bench.groups()[kTargetAbnormal]),
        temperature_(plan.number("temperature")),
        negligible_(plan.number("negligible")),
        misses_(fits.size()) {
    const double alpha = plan.number("alpha");
    const double softness = plan.number("softness");
    const double backwards = plan.number("backwards");
    bench.context().run(fits.size(), [&](size_t c) {
      const NormalScores normal(fits[c].normal, bench.groups()[kTargetNormal].weights);
      for (const float score : fits[c].abnormal) {
        const double p = normal.p_value(score);
        misses_[c].push_back(1 / (1 + std::pow(alpha / p, 1 / softness)) +
                             backwards * std::max(0.0, p - 0.5));
      }
    });
  }

  double error(size_t candidate) const {
    return total_miss(candidate, kNoFold) / static_cast<double>(misses_[candidate].size());
  }

  // Weights that add up to 1, from the abnormal rows outside the fold `unseen`.
  Numbers weigh(const Numbers& priors, size_t unseen) const {
    Numbers weights(priors.size());
    for (size_t c = 0; c < priors.size(); ++c) {
      weights[c] = std::log(priors[c]) - total_miss(c, unseen) / temperature_;
    }
    const double top = *std::max_element(weights.begin(), weights.end());
    for (double& weight : weights) weight = std::exp(weight - top);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) {
      if (weight < negligible_ * total && weight < 1) weight = 0;
    }
    const double kept = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= kept;
    return weights;
  }

 private:
  double total_miss(size_t candidate, size_t unseen) const {
    double total = 0;
    for (size_t row = 0; row < misses_[candidate].size(); ++row) {
      if (abnormal_.folds[row] != unseen) total += abnormal_.weights[row] * misses_[candidate][row];
    }
    return total;
  }

  const Group& abnormal_;
  double temperature_, negligible_;
  Series misses_;  // A smooth miss for each abnormal row: one half where its p-value is alpha.
};

// The priors with every candidate that uses another source set to 0.
Numbers priors_with_only(size_t source, Numbers priors, const std::vector<Candidate>& candidates) {
  for (size_t c = 0; c < candidates.size(); ++c) {
    if (candidates[c].source != kTarget && candidates[c].source != source) priors[c] = 0;
  }
  return priors;
}

}  // namespace

Result fit_blend(const Workbench& bench, const Fields& plan) {
  const std::vector<Candidate> candidates = read_candidates(plan, bench.groups());
  const auto& priors = plan.get<Numbers>("prior");
  std::vector<CrossFit> fits = cross_fit(bench, candidates, plan.count("folds"));
  const Weigher weigher(bench, fits, plan);
  const auto held_out_with = [&](const Numbers& chosen) {
    return hold_out(fits, bench.groups(), [&](size_t fold) { return weigher.weigh(chosen, fold); });
  };

  Result result;
  // The abnormal rows' p-values with no source, and then with each source alone.
  Series by_source(bench.groups().back().domain + 1);
  bench.context().run(by_source.size() + 1, [&](size_t source) {
    if (source == by_source.size()) {
      result.held_out = held_out_with(priors);
    } else if (!fits[0].abnormal.empty()) {
      by_source[source] = held_out_with(priors_with_only(source, priors, candidates)).p_values;
    }
  });

  const Numbers weights = weigher.weigh(priors, kNoFold);
  Numbers errors;
  Series curves;
  for (size_t c = 0; c < candidates.size(); ++c) {
    errors.push_back(weigher.error(c));
    curves.push_back(fits[c].folds[0].fitted.flat_curve());
    if (weights[c] == 0) continue;
    for (FoldModel& fold : fits[c].folds) {
      const double weight = weights[c] / static_cast<double>(fits[c].folds.size()) / fold.spread;
      result.ensemble.intercept -= weight * fold.center;
      result.ensemble.add(bench.models(),
                          {candidates[c].model, weight, std::move(fold.fitted.parameters)});
    }
  }
  result.record.values = {
      {"error", errors}, {"weight", weights}, {"curve", curves}, {"by_source", by_source}};
  return result;
}

}  // namespace tlnp
