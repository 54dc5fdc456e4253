#include "core/methods/weigher.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/normal_scores.h"

namespace tlnp {

Weigher::Weigher(const Workbench& bench, const Fields& plan)
    : bench_(bench),
      sources_(plan.get<Numbers>("source")),
      alpha_(plan.number("alpha")),
      softness_(plan.number("softness")),
      backwards_(plan.number("backwards")),
      temperature_(plan.number("temperature")),
      negligible_(plan.number("negligible")) {}

double Weigher::backward_miss(double p) const { return backwards_ * std::max(0.0, p - 0.5); }

void Weigher::add(const std::vector<CrossFit>& fits) {
  const size_t first = misses_.size();
  misses_.resize(fits.size());
  const bool lone = fits[0].abnormal.empty() && bench_.groups()[kTargetAbnormal].rows > 0;
  Numbers own(lone ? fits.size() - first : 0);
  bench_.context().run(fits.size() - first, [&](size_t i) {
    const CrossFit& fit = fits[first + i];
    const Numbers& weights = bench_.groups()[kTargetNormal].weights;
    if (lone) {
      const auto score = static_cast<float>(fit.folds[0].abnormal_mean);
      own[i] = backward_miss(few_p_values(fit.normal, weights, {score})[0]);
    }
    for (const double p : few_p_values(fit.normal, weights, fit.abnormal)) {
      misses_[first + i].push_back(1 / (1 + std::pow(alpha_ / p, 1 / softness_)) +
                                   backward_miss(p));
    }
  });
  // Some of a source's candidates know the lone case by heart, so the others speak for them.
  for (size_t i = 0; i < own.size(); ++i) {
    double& worst = lone_misses_[sources_[first + i]];
    worst = std::max(worst, own[i]);
  }
}

double Weigher::total_miss(size_t candidate, size_t unseen) const {
  const Group& abnormal = bench_.groups()[kTargetAbnormal];
  double total = lone_misses_.empty() ? 0 : lone_misses_.at(sources_[candidate]);
  for (size_t row = 0; row < misses_[candidate].size(); ++row) {
    if (abnormal.folds[row] != unseen) total += abnormal.weights[row] * misses_[candidate][row];
  }
  return total;
}

double Weigher::error(size_t candidate) const {
  if (misses_[candidate].empty()) return NAN;
  return total_miss(candidate, kNoFold) / static_cast<double>(misses_[candidate].size());
}

Numbers Weigher::weigh(const Numbers& priors, size_t unseen) const {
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

}  // namespace tlnp
