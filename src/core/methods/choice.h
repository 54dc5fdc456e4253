#pragma once

// What the methods that keep one tuned trial share.

#include <vector>

#include "core/methods/method.h"
#include "core/methods/selection.h"
#include "core/methods/tuner.h"

namespace tlnp {

struct Choice {
  std::vector<Trial> trials;
  size_t chosen = 0;
  double target_bound = NAN;  // Step 2's cut.
  double penalty_scale = 1;
};

TunerSettings read_tuner(const Fields& plan);

std::vector<Errors> errors_of(const std::vector<Trial>& trials);

// The admissible trial with the lowest weighted sum of its target and source errors.
size_t best_trial(const std::vector<Trial>& trials, double target_weight, double source_weight);

// The chosen trial as the detector, with its weights cross-fitted for the held-out scores.
Result keep_choice(const Workbench& bench, const Fields& plan, const Choice& choice);

}  // namespace tlnp
