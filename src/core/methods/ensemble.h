#pragma once

#include <memory>
#include <vector>

#include "core/data/scale.h"
#include "core/models/model.h"

namespace tlnp {

// A model and the scaling of the columns that it reads.
struct ScaledModel {
  std::shared_ptr<const Model> model;
  Scaling scaling;
};

struct Member {
  size_t model;  // An index into the fit's models.
  double weight;
  Parameters parameters;
};

// What every method returns: a weighted sum of trained models.
struct Ensemble {
  std::vector<Member> members;
  double intercept = 0;

  // Merges the member into an earlier one where that gives the same scores.
  void add(const std::vector<ScaledModel>& models, Member member);
};

}  // namespace tlnp
