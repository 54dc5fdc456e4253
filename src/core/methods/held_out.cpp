#include "core/methods/held_out.h"

#include "core/data/normal_scores.h"

namespace tlnp {
namespace {

std::vector<float> mixed_scores(const std::vector<CrossFit>& fits,
                                const std::vector<double>& weights,
                                std::vector<float> CrossFit::*rows) {
  std::vector<float> sum((fits[0].*rows).size());
  for (size_t c = 0; c < fits.size(); ++c) {
    if (weights[c] == 0) continue;
    kernels().add_scaled(static_cast<float>(weights[c]), (fits[c].*rows).data(), sum.size(),
                         sum.data());
  }
  return sum;
}

}  // namespace

HeldOut hold_out(const std::vector<CrossFit>& fits, const Groups& groups, size_t folds,
                 const Mix& mix) {
  const size_t rows = fits[0].abnormal.size();
  HeldOut held_out{{}, std::vector<double>(rows), std::vector<double>(rows)};
  for (size_t fold = kNoFold; fold <= folds; ++fold) {
    const std::vector<double> weights = mix(fold);
    const std::vector<float> normal = mixed_scores(fits, weights, &CrossFit::normal);
    const auto [center, spread] = center_and_spread(normal);
    if (fold == kNoFold) {
      for (const float score : normal) held_out.normal.push_back((score - center) / spread);
      held_out.center = center;
      held_out.spread = spread;
      continue;
    }
    const std::vector<float> abnormal = mixed_scores(fits, weights, &CrossFit::abnormal);
    const std::vector<double> p_values =
        few_p_values(normal, groups[kTargetNormal].weights, abnormal);
    for (size_t row = 0; row < rows; ++row) {
      if (groups[kTargetAbnormal].folds[row] != fold) continue;
      held_out.p_values[row] = p_values[row];
      held_out.abnormal[row] = (abnormal[row] - center) / spread;
    }
  }
  return held_out;
}

}  // namespace tlnp
