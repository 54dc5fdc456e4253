#include "core/methods/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tlnp {
namespace {

constexpr double kSoftness = 1.3;
constexpr double kTemperature = 0.55;
constexpr double kUsualRows = 50;
constexpr double kNegligible = 0.004;

// Ties count in full, as they do at the threshold.
double p_value(const std::vector<float>& sorted_normal, float score) {
  const auto at_least =
      sorted_normal.end() - std::lower_bound(sorted_normal.begin(), sorted_normal.end(), score);
  return static_cast<double>(at_least + 1) / static_cast<double>(sorted_normal.size() + 1);
}

// A smooth miss for each abnormal row: one half where its p-value is alpha.
std::vector<double> soft_misses(const CrossFit& fit, double alpha) {
  std::vector<float> sorted = fit.normal;
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> misses;
  misses.reserve(fit.abnormal.size());
  for (const float score : fit.abnormal) {
    misses.push_back(1 / (1 + std::pow(alpha / p_value(sorted, score), 1 / kSoftness)));
  }
  return misses;
}

class Weigher {
 public:
  Weigher(const std::vector<CrossFit>& fits, double alpha, Context& context)
      : fits_(fits), misses_(fits.size()) {
    context.run(fits.size(), [&](size_t c) { misses_[c] = soft_misses(fits[c], alpha); });
  }

  double error(size_t candidate) const {
    return total_miss(candidate, {0, 0}) / static_cast<double>(misses_[candidate].size());
  }

  // Weights that add up to 1, from all abnormal rows but `unseen`.
  std::vector<double> weigh(const std::vector<double>& priors,
                            std::pair<size_t, size_t> unseen) const {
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
    const size_t folds = fits_[0].folds.size();
    for (size_t fold = 0; fold < folds; ++fold) {
      const auto rows = fold_rows(fits_[0].abnormal.size(), fold, folds);
      const std::vector<double> weights = weigh(priors, rows);
      std::vector<float> normal = mix(weights, &CrossFit::normal);
      const std::vector<float> abnormal = mix(weights, &CrossFit::abnormal);
      std::sort(normal.begin(), normal.end());
      const auto [center, spread] = center_and_spread(normal);
      for (size_t row = rows.first; row < rows.second; ++row) {
        held_out.p_values.push_back(p_value(normal, abnormal[row]));
        held_out.scores.push_back((abnormal[row] - center) / spread);
      }
    }
    return held_out;
  }

 private:
  double total_miss(size_t candidate, std::pair<size_t, size_t> unseen) const {
    const double* misses = misses_[candidate].data();
    return std::accumulate(misses, misses + unseen.first, 0.0) +
           std::accumulate(misses + unseen.second, misses + misses_[candidate].size(), 0.0);
  }

  const std::vector<CrossFit>& fits_;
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
  const Weigher weigher(fits, alpha, bench.context());
  std::vector<double> priors;
  priors.reserve(candidates.size());
  for (const Candidate& candidate : candidates) priors.push_back(candidate.prior);

  Blend result;
  result.weights = weigher.weigh(priors, {0, 0});
  result.by_source.resize(bench.groups().size() / 2);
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
