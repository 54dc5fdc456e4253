#pragma once

#include <string>

#include "core/data/fields.h"
#include "core/methods/held_out.h"
#include "core/methods/workbench.h"

namespace tlnp {

struct Result {
  Ensemble ensemble;
  HeldOut held_out;
  Fields record;  // For the method's own report.
};

// Trains on the workbench as the plan says. Every plan has `alpha` and `folds`. The result must not
// depend on the number of threads.
using Method = Result(const Workbench& bench, const Fields& plan);

Method fit_blend;
Method fit_paper;
Method fit_baseline;
Method fit_constrained;

inline Method& find_method(const std::string& name) {
  static const std::map<std::string, Method*> kMethods{
      {"blend", fit_blend},
      {"paper", fit_paper},
      {"baseline", fit_baseline},
      {"constrained", fit_constrained},
  };
  return *kMethods.at(name);
}

}  // namespace tlnp
