#include "core/methods/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/normal_scores.h"

namespace tlnp {
namespace {

constexpr double kSoftness = 1.3;
constexpr double kTemperature = 0.55;
constexpr double kUsualRows = 50;
constexpr double kNegligible = 0.004;

// A smooth miss for each abnormal row: one half where its p-value is alpha.
std::vector<double> soft_misses(const CrossFit& fit, const Groups& groups, double alpha) {
  const NormalScores normal(fit.normal, groups[kTargetNormal].weights);
  std::vector<double> misses;
  misses.reserve(fit.abnormal.size());
  for (const float score : fit.abnormal) {
    misses.push_back(1 / (1 + std::pow(alpha / normal.p_value(score), 1 / kSoftness)));
  }
  return misses;
}

class Weigher {
 public:
  Weigher(const std::vector<CrossFit>& fits, const Groups& groups, double alpha, Context& context)
      : fits_(fits), groups_(groups), misses_(fits.size()) {
    context.run(fits.size(), [&](size_t c) { misses_[c] = soft_misses(fits[c], groups, alpha); });
  }

  double error(size_t candidate) const {
    return total_miss(candidate, kNoFold) / static_cast<double>(misses_[candidate].size());
  }

  // Weights that add up to 1, from the abnormal rows outside the fold `unseen`.
  std::vector<double> weigh(const std::vector<double>& priors, size_t unseen) const {
    // Past kUsualRows it rises, as close candidates are still better averaged than chosen among.
    const auto rows = static_cast<double>(misses_[0].size());
    const double temperature = kTemperature * std::sqrt(std::max(1.0, rows / kUsualRows));
    std::vector<double> weights(priors.size());
    for (size_t c = 0; c < priors.size(); ++c) {
      weights[c] = std::log(priors[c]) - total_miss(c, unseen) / temperature;
    }
    const double top = *std::max_element(weights.begin(), weights.end());
    for (double& weight : weights) weight = std::exp(weight - top);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) {
      if (weight < kNegligible * total && weight < 1) weight = 0;
    }
    const double kept = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= kept;
    return weights;
  }

  std::vector<float> mix(const std::vector<double>& weights,
                         std::vector<float> CrossFit::*rows) const {
    std::vector<float> sum((fits_[0].*rows).size());
    for (size_t c = 0; c < fits_.size(); ++c) {
      if (weights[c] == 0) continue;
      kernels().add_scaled(static_cast<float>(weights[c]), (fits_[c].*rows).data(), sum.size(),
                           sum.data());
    }
    return sum;
  }

  HeldOutScores hold_out(const std::vector<double>& priors) const {
    HeldOutScores held_out;
    if (*std::max_element(priors.begin(), priors.end()) == 0) return held_out;
    const size_t rows = fits_[0].abnormal.size();
    held_out = {std::vector<double>(rows), std::vector<double>(rows)};
    for (size_t fold = 1; fold <= fits_[0].folds.size(); ++fold) {
      const std::vector<double> weights = weigh(priors, fold);
      const std::vector<float> normal = mix(weights, &CrossFit::normal);
      const std::vector<float> abnormal = mix(weights, &CrossFit::abnormal);
      const NormalScores reference(normal, groups_[kTargetNormal].weights);
      const auto [center, spread] = center_and_spread(normal);
      for (size_t row = 0; row < rows; ++row) {
        if (groups_[kTargetAbnormal].folds[row] != fold) continue;
        held_out.p_values[row] = reference.p_value(abnormal[row]);
        held_out.scores[row] = (abnormal[row] - center) / spread;
      }
    }
    return held_out;
  }

 private:
  double total_miss(size_t candidate, size_t unseen) const {
    const Group& abnormal = groups_[kTargetAbnormal];
    double total = 0;
    for (size_t row = 0; row < misses_[candidate].size(); ++row) {
      if (abnormal.folds[row] != unseen) total += abnormal.weights[row] * misses_[candidate][row];
    }
    return total;
  }

  const std::vector<CrossFit>& fits_;
  const Groups& groups_;
  std::vector<std::vector<double>> misses_;
};

// The priors with every candidate that uses another source set to 0.
std::vector<double> priors_with_only(size_t source, const std::vector<Candidate>& candidates) {
  std::vector<double> priors;
  priors.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    priors.push_back(candidate.source == 0 || candidate.source == source ? candidate.prior : 0);
  }
  return priors;
}

}  // namespace

Blend blend(const Workbench& bench, const std::vector<Candidate>& candidates, size_t folds,
            double alpha) {
  std::vector<CrossFit> fits = cross_fit(bench, candidates, folds);
  const Weigher weigher(fits, bench.groups(), alpha, bench.context());
  std::vector<double> priors;
  priors.reserve(candidates.size());
  for (const Candidate& candidate : candidates) priors.push_back(candidate.prior);

  Blend result;
  result.weights = weigher.weigh(priors, kNoFold);
  result.by_source.resize(bench.groups().back().domain + 1);
  bench.context().run(result.by_source.size() + 1, [&](size_t task) {
    if (task == 0) {
      result.held_out = weigher.hold_out(priors);
    } else {
      result.by_source[task - 1] = weigher.hold_out(priors_with_only(task - 1, candidates));
    }
  });
  const std::vector<float> normal = weigher.mix(result.weights, &CrossFit::normal);
  const auto [center, spread] = center_and_spread(normal);
  for (const float score : normal) result.held_out_normal.push_back((score - center) / spread);

  for (size_t c = 0; c < candidates.size(); ++c) {
    result.errors.push_back(weigher.error(c));
    result.curves.push_back(fits[c].folds[0].fitted.curve);
    if (result.weights[c] == 0) continue;
    for (FoldModel& fold : fits[c].folds) {
      const double weight = result.weights[c] / static_cast<double>(folds) / fold.spread;
      result.ensemble.intercept -= weight * fold.center;
      result.ensemble.add(bench.models(),
                          {candidates[c].model, weight, std::move(fold.fitted.parameters)});
    }
  }
  return result;
}

}  // namespace tlnp
