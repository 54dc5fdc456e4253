#pragma once

#include <memory>
#include <vector>

#include "core/models/model.h"

namespace tlnp {

// A model, and which of the fit's views it reads the first columns of.
struct ViewedModel {
  std::shared_ptr<const Model> model;
  size_t view;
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
  void add(const std::vector<ViewedModel>& models, Member member);
};

}  // namespace tlnp
