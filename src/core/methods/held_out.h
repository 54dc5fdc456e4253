#pragma once

#include <functional>
#include <vector>

#include "core/methods/cross_fit.h"

namespace tlnp {

// The target's training rows, as a mix of candidates that never saw them scores them. The abnormal
// rows' vectors are empty if those are in no fold.
struct HeldOut {
  std::vector<double> normal, abnormal;  // Standardised over the normal rows.
  std::vector<double> p_values;          // Of the abnormal rows, among the normal ones.
  double center = 0, spread = 1;         // Which take them to the scale of the ensemble.
};

// The candidates' weights, chosen without the abnormal rows of one fold.
using Mix = std::function<std::vector<double>(size_t unseen_fold)>;

HeldOut hold_out(const std::vector<CrossFit>& fits, const Groups& groups, size_t folds,
                 const Mix& mix);

}  // namespace tlnp
