#pragma once

#include <vector>

#include "core/methods/cross_fit.h"

namespace tlnp {

// The target's abnormal rows under a blend that was weighted without their fold.
struct HeldOutScores {
  std::vector<double> p_values;  // Among the held-out normal rows.
  std::vector<double> scores;    // Standardised over those rows.
};

struct Blend {
  Ensemble ensemble;
  std::vector<double> weights, errors;  // One per candidate.
  std::vector<std::vector<Epoch>> curves;
  std::vector<double> held_out_normal;  // Standardised.
  HeldOutScores held_out;
  // With no source, and then with each source alone. Empty where there is no such candidate.
  std::vector<HeldOutScores> by_source;
};

// Cross-fits the candidates and weighs them by their held-out error on the target.
Blend blend(const Workbench& bench, const std::vector<Candidate>& candidates, size_t folds,
            double alpha);

}  // namespace tlnp
