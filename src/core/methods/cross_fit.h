#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "core/methods/workbench.h"

namespace tlnp {

// One model with one weight per row group.
struct Candidate {
  size_t model;
  GroupWeights weights;
  double penalty_scale = 1;
  size_t source = 0;              // The source that it uses, counted from 1, or 0 for none.
  double source_rows = INFINITY;  // About how many of each class a fold takes from the sources.
  std::vector<GroupWeights> fold_weights = {};  // In place of `weights`, if the folds differ.

  const GroupWeights& weights_in(size_t fold) const {
    return fold_weights.empty() ? weights : fold_weights[fold - 1];
  }
};

struct FoldModel {
  Fitted fitted;
  double center, spread;  // Of its scores on the target's normal rows.
  double abnormal_mean;   // The standardised score of its abnormal rows, which may have trained.
};

// A candidate trained once per fold. Each target row has the standardised score of the model that
// did not see it. The abnormal rows are all in folds, or else none is and they have no scores.
// A candidate that reads no row of a target's unit is trained once, for all folds.
struct CrossFit {
  std::vector<FoldModel> folds;
  std::vector<float> normal, abnormal;
};

std::vector<CrossFit> cross_fit(const Workbench& bench, const std::vector<Candidate>& candidates,
                                size_t folds);

// The mean and the standard deviation, which is 1 where the scores are constant.
std::pair<double, double> center_and_spread(const std::vector<float>& scores);

}  // namespace tlnp
