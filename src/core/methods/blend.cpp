// Cross-fits the candidates, and weighs them by their held-out error on the target.

#include <algorithm>
#include <cmath>

#include "core/methods/method.h"
#include "core/methods/weigher.h"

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
                          static_cast<size_t>(plan.get<Numbers>("source").at(c)),
                          plan.get<Numbers>("source_rows").at(c)});
  }
  return candidates;
}

// Whether each domain is the target, or a source whose own candidates miss about as few as the best
// source's do.
std::vector<bool> useful_domains(const std::vector<Candidate>& candidates, size_t domains,
                                 const Weigher& weigher, size_t unseen, double margin) {
  Numbers misses(domains);
  Numbers counts(domains);
  for (size_t c = 0; c < candidates.size(); ++c) {
    if (candidates[c].source >= domains) continue;
    misses[candidates[c].source] += weigher.total_miss(c, unseen);
    ++counts[candidates[c].source];
  }
  for (size_t d = 0; d < domains; ++d) misses[d] = counts[d] > 0 ? misses[d] / counts[d] : HUGE_VAL;
  const double best = *std::min_element(misses.begin() + 1, misses.end());
  std::vector<bool> useful(domains, true);
  for (size_t d = 1; d < domains; ++d) useful[d] = misses[d] <= best + margin;
  return useful;
}

// Gives each class's weight in the sources to the useful ones, if they have any of it.
GroupWeights only_useful(GroupWeights weights, const std::vector<bool>& useful) {
  for (const bool abnormal : {false, true}) {
    double all = 0;
    double kept = 0;
    for (size_t d = 1; d < useful.size(); ++d) {
      all += weights[group_index(d, abnormal)];
      if (useful[d]) kept += weights[group_index(d, abnormal)];
    }
    for (size_t d = 1; d < useful.size() && kept > 0; ++d) {
      weights[group_index(d, abnormal)] *= useful[d] ? all / kept : 0;
    }
  }
  return weights;
}

// Cross-fits the candidates in two rounds. The plan's last ones pool the sources that the first
// round shows to be useful, which each fold decides without its own rows.
std::vector<CrossFit> fit_candidates(const Workbench& bench, const Fields& plan,
                                     std::vector<Candidate>& candidates, Weigher& weigher) {
  const size_t folds = plan.count("folds");
  const auto second = candidates.end() - static_cast<std::ptrdiff_t>(plan.count("screened"));
  std::vector<CrossFit> fits = cross_fit(bench, {candidates.begin(), second}, folds);
  weigher.add(fits);
  if (second == candidates.end()) return fits;

  for (size_t fold = 1; fold <= folds; ++fold) {
    const std::vector<bool> useful = useful_domains(candidates, bench.groups().back().domain + 1,
                                                    weigher, fold, plan.number("useful_margin"));
    for (auto candidate = second; candidate != candidates.end(); ++candidate) {
      candidate->fold_weights.push_back(only_useful(candidate->weights, useful));
    }
  }
  for (CrossFit& fit : cross_fit(bench, {second, candidates.end()}, folds))
    fits.push_back(std::move(fit));
  weigher.add(fits);
  return fits;
}

// Adds each domain's share of a training's abnormal weight.
void add_shares(const GroupWeights& weights, double factor, Numbers& shares) {
  double total = 0;
  for (size_t d = 0; d < shares.size(); ++d) total += weights[group_index(d, true)];
  for (size_t d = 0; d < shares.size(); ++d)
    shares[d] += factor * weights[group_index(d, true)] / total;
}

// The priors if one source were the only one: it gets those of all sources together.
Numbers priors_with_only(size_t source, Numbers priors, const std::vector<Candidate>& candidates) {
  double all = 0;
  double own = 0;
  for (size_t c = 0; c < candidates.size(); ++c) {
    if (candidates[c].source != kTarget) all += priors[c];
    if (candidates[c].source == source) own += priors[c];
  }
  for (size_t c = 0; c < candidates.size(); ++c) {
    if (candidates[c].source != kTarget)
      priors[c] *= candidates[c].source == source ? all / own : 0;
  }
  return priors;
}

}  // namespace

Result fit_blend(const Workbench& bench, const Fields& plan) {
  std::vector<Candidate> candidates = read_candidates(plan, bench.groups());
  const auto& priors = plan.get<Numbers>("prior");
  Weigher weigher(bench, plan);
  std::vector<CrossFit> fits = fit_candidates(bench, plan, candidates, weigher);
  const auto held_out_with = [&](const Numbers& chosen) {
    return hold_out(fits, bench.groups(), plan.count("folds"),
                    [&](size_t fold) { return weigher.weigh(chosen, fold); });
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
  Numbers shares(by_source.size());
  for (size_t c = 0; c < candidates.size(); ++c) {
    errors.push_back(weigher.error(c));
    curves.push_back(fits[c].folds[0].fitted.flat_curve());
    if (weights[c] == 0) continue;
    const double part = weights[c] / static_cast<double>(fits[c].folds.size());
    size_t number = 0;
    for (FoldModel& fold : fits[c].folds) {
      add_shares(candidates[c].weights_in(++number), part, shares);
      const double weight = part / fold.spread;
      result.ensemble.intercept -= weight * fold.center;
      result.ensemble.add(bench.models(),
                          {candidates[c].model, weight, std::move(fold.fitted.parameters)});
    }
  }
  result.record.values = {{"error", errors},
                          {"weight", weights},
                          {"curve", curves},
                          {"by_source", by_source},
                          {"shares", shares}};
  return result;
}

}  // namespace tlnp
