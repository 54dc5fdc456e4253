#pragma once

// The surrogate losses. Each is convex and non-decreasing, with phi(0) = 1.

#include "core/kernels/generic/vector.h"

namespace tlnp {
namespace {

struct LossTerms {
  Vec value, slope, curvature;
};

template <LossKind Kind>
TLNP_INLINE LossTerms loss_terms(Vec margin, float clip) {
  if constexpr (Kind == LossKind::kExponential) {
    // A straight line past the clip: no overflow, and such rows still pull on the fit.
    const Vec capped = smaller(margin, splat(clip));
    const Vec growth = exponential(capped);
    return {growth * (1.0F + (margin - capped)), growth, growth};
  } else if constexpr (Kind == LossKind::kLogistic) {
    constexpr float kPerBit = 1.44269504F;
    const Vec decay = exponential(smaller(margin, -margin));
    const Vec likely = 1.0F / (1.0F + decay);
    const Vec unlikely = decay * likely;
    return {kPerBit * (larger(margin, Vec{}) + log_one_plus(decay)),
            kPerBit * (margin > Vec{} ? likely : unlikely), kPerBit * likely * unlikely};
  } else {
    return {larger(Vec{}, 1.0F + margin), margin > splat(-1) ? splat(1) : Vec{},
            splat(kFlatCurvature)};
  }
}

template <LossKind Kind>
TLNP_INLINE double total_loss(float clip, LossRows rows) {
  constexpr size_t kRowsPerSum = 256;  // Longer sums in single precision blur a line search.
  double total = 0;
  for (size_t first = 0; first < rows.count; first += kRowsPerSum) {
    Vec sum{};
    for (size_t i = first; i < first + kRowsPerSum && i < rows.count; i += kLanes) {
      const Vec weight = load(rows.weights + i);
      const Vec score = load(rows.scores + i);
      const Vec size = larger(weight, -weight);
      const LossTerms terms = loss_terms<Kind>(weight < Vec{} ? -score : score, clip);
      sum += size * terms.value;
      store(rows.slopes + i, weight * terms.slope);
      store(rows.curvatures + i, size * terms.curvature);
    }
    total += sum_lanes(sum);
  }
  return total;
}

TLNP_TARGET double loss(LossKind kind, float clip, const LossRows& rows) {
  if (kind == LossKind::kExponential) return total_loss<LossKind::kExponential>(clip, rows);
  if (kind == LossKind::kLogistic) return total_loss<LossKind::kLogistic>(clip, rows);
  return total_loss<LossKind::kHinge>(clip, rows);
}

}  // namespace
}  // namespace tlnp
