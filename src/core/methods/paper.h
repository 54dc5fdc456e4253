#pragma once

#include <string>
#include <vector>

#include "core/methods/tuner.h"

namespace tlnp {

struct PaperSettings {
  std::string method;  // "paper", "paper_variance" or one of the six baselines.
  std::vector<double> lambda_source;
  double selection_constant;
  TunerSettings tuner;
};

struct Choice {
  std::vector<Trial> trials;
  size_t chosen = 0;
  double target_bound = NAN;  // Step 2's cut.
  double penalty_scale = 1;
};

// The paper's algorithm and its baselines: which points are tuned, and which trial is kept.
Choice choose_as_paper(const Workbench& bench, const PaperSettings& settings);

}  // namespace tlnp
