#pragma once

#include <vector>

#include "core/methods/workbench.h"

namespace tlnp {

// How the weight of the normal rows, lambda_0, is found.
enum class Search {
  kShift,      // Train once and move the intercept. Exact for the exponential loss.
  kBisection,  // On log(lambda_0), with warm starts.
  kIncrement,  // The paper's rule.
  kUnweighted  // Train once at lambda_0 = 1 and move the intercept.
};

struct TunerSettings {
  double alpha;
  double lower, upper;  // The band for the training Type-I error.
  Search search;
  double lambda_limit;
  size_t max_tries;
  double increment;
  bool sums;  // Whether a class costs the sum of its losses, not their mean.
};

// One point of the grid: the cost (9) without its lambda_0.
struct GridPoint {
  size_t model;
  double lambda_target, lambda_source;
  // The target's abnormal rows to train and measure on: [first, end), a head or a tail.
  size_t first_target, end_target;
};

// A trained candidate and its errors on the training rows. An error without rows is NaN.
struct Trial {
  GridPoint point;
  double lambda_normal;
  GroupWeights weights;  // As trained, before any shift.
  Fitted fitted;
  double cut = 0;  // Scores above it are flagged.
  double type1 = NAN, target_miss = NAN, source_miss = NAN;
  bool admissible = false;  // At or under the band's upper end.
  bool converged = false;   // Inside the band.
};

// One point for each model and each pair of a lambda_T and the lambda_S beside it.
std::vector<GridPoint> grid(const Workbench& bench, const std::vector<double>& lambda_target,
                            const std::vector<double>& lambda_source, size_t first_target,
                            size_t end_target);

// Step 1 of the paper: every training of each point, in order. If no training of a point is
// admissible, its last is shifted until it is.
std::vector<Trial> tune(const Workbench& bench, const std::vector<GridPoint>& points,
                        const TunerSettings& settings);

// tune() over the values of lambda_S for each model. While fewer than five converge, the grid
// grows by a factor of ten at each end, up to the limit.
std::vector<Trial> tune_grid(const Workbench& bench, std::vector<double> lambda_source,
                             size_t first_target, const TunerSettings& settings);

// The weights of the cost (9), with all sources pooled, scaled to add up to 1.
GroupWeights cost_weights(const Groups& groups, const GridPoint& point, double lambda_normal,
                          bool sums);

// Sets a trial's errors. With `shift`, it first moves the cut to a Type-I error of alpha.
void measure(const Workbench& bench, const TunerSettings& settings, bool shift, Trial& trial);

// The weighted share of the scores [first, end) that a cut does not flag, or NaN of none.
double miss_rate(const std::vector<float>& scores, const std::vector<double>& weights, double cut,
                 size_t first = 0, size_t end = SIZE_MAX);

}  // namespace tlnp
