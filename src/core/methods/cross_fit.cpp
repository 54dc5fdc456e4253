#include "core/methods/cross_fit.h"

#include <cmath>

namespace tlnp {
namespace {

bool is_shared(const Candidate& candidate, const Groups& groups) {
  for (size_t g = 0; g < groups.size(); ++g) {
    if (candidate.weights[g] > 0 && (groups[g].domain == kTarget || groups[g].has_folds))
      return false;
  }
  return candidate.fold_weights.empty();
}

// Runs of candidates with the same convex model and source, where each starts from the last.
std::vector<std::pair<size_t, size_t>> warm_start_chains(const Workbench& bench,
                                                         const std::vector<Candidate>& candidates) {
  std::vector<std::pair<size_t, size_t>> chains;
  for (size_t c = 0; c < candidates.size(); ++c) {
    const Candidate& candidate = candidates[c];
    const bool continues =
        c > 0 && candidates[c - 1].model == candidate.model &&
        candidates[c - 1].source == candidate.source &&
        is_shared(candidates[c - 1], bench.groups()) == is_shared(candidate, bench.groups()) &&
        bench.models()[candidate.model].model->linear_from();
    if (!continues) chains.emplace_back(c, c);
    chains.back().second = c + 1;
  }
  return chains;
}

void fit_fold(const Workbench& bench, const Candidate& candidate, size_t fold,
              const Parameters* start, CrossFit& result) {
  const size_t folds = result.folds.size();
  // The seed follows from what is trained, so that other candidates do not change this one.
  uint64_t seed = bench.seed(candidate.model * folds + fold - 1);
  if (candidate.source > 0) {
    const double target_weight = candidate.weights[kTargetAbnormal];
    seed = Random::task_seed(seed, static_cast<uint64_t>(target_weight * 1e6));
  }
  Problem problem = make_problem(bench.groups(), candidate.weights_in(fold), seed, {fold});
  pool_sources(problem, bench.groups(), candidate.source_rows,
               static_cast<double>(fold) / static_cast<double>(folds));
  problem.penalty_scale = candidate.penalty_scale;

  FoldModel& model = result.folds[fold - 1];
  model.fitted = bench.train(candidate.model, problem, start);
  for (const size_t group : {kTargetNormal, kTargetAbnormal}) {
    const std::vector<float> scores = bench.score(candidate.model, model.fitted.parameters, group);
    if (group == kTargetNormal) std::tie(model.center, model.spread) = center_and_spread(scores);
    if (group == kTargetAbnormal && !scores.empty()) {
      model.abnormal_mean = (center_and_spread(scores).first - model.center) / model.spread;
    }
    std::vector<float>& kept = group == kTargetNormal ? result.normal : result.abnormal;
    for (size_t row = 0; row < kept.size(); ++row) {
      if (folds > 1 && bench.groups()[group].folds[row] != fold) continue;
      kept[row] = static_cast<float>((scores[row] - model.center) / model.spread);
    }
  }
}

}  // namespace

std::pair<double, double> center_and_spread(const std::vector<float>& scores) {
  const auto count = static_cast<double>(scores.size());
  double mean = 0;
  for (const float score : scores) mean += score;
  mean /= count;
  double squares = 0;
  for (const float score : scores) squares += (score - mean) * (score - mean);
  const double spread = std::sqrt(squares / count);
  return {mean, spread > 1e-6 * (std::abs(mean) + 1e-6) ? spread : 1};
}

std::vector<CrossFit> cross_fit(const Workbench& bench, const std::vector<Candidate>& candidates,
                                size_t folds) {
  const Group& abnormal = bench.groups()[kTargetAbnormal];
  const bool holds_out = abnormal.rows > 0 && abnormal.folds[0] != kNoFold;
  std::vector<CrossFit> results;
  results.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    results.push_back({std::vector<FoldModel>(is_shared(candidate, bench.groups()) ? 1 : folds),
                       std::vector<float>(bench.groups()[kTargetNormal].rows),
                       std::vector<float>(holds_out ? abnormal.rows : 0)});
  }
  const auto chains = warm_start_chains(bench, candidates);
  bench.context().run(
      chains.size() * folds,
      [&](size_t task) {
        const size_t fold = task % folds + 1;
        const Parameters* start = nullptr;
        for (size_t c = chains[task / folds].first; c < chains[task / folds].second; ++c) {
          if (fold > results[c].folds.size()) return;
          fit_fold(bench, candidates[c], fold, start, results[c]);
          start = &results[c].folds[fold - 1].fitted.parameters;
        }
      },
      [&](size_t task) { return bench.needs_host(candidates[chains[task / folds].first].model); });
  return results;
}

}  // namespace tlnp
