#pragma once

#include <map>
#include <vector>

#include "core/data/fields.h"
#include "core/methods/cross_fit.h"

namespace tlnp {

// Judges cross-fitted candidates by their held-out misses of the target's abnormal rows. Whatever
// it decides can leave out the rows of an `unseen` fold, so that those can judge the decision.
class Weigher {
 public:
  Weigher(const Workbench& bench, const Fields& plan);

  // Takes in the candidates that it has not yet seen.
  void add(const std::vector<CrossFit>& fits);

  double total_miss(size_t candidate, size_t unseen) const;
  double error(size_t candidate) const;

  // Weights that add up to 1.
  Numbers weigh(const Numbers& priors, size_t unseen) const;

 private:
  double backward_miss(double p) const;

  const Workbench& bench_;
  Numbers sources_;
  double alpha_, softness_, backwards_, temperature_, negligible_;
  Series misses_;  // A smooth miss for each abnormal row: one half where its p-value is alpha.
  // A lone case cannot be held out. It still counts against a candidate that ranks it backwards.
  std::map<double, double> lone_misses_;  // By source.
};

}  // namespace tlnp
