#pragma once

#include <cmath>
#include <vector>

#include "core/training/network.h"

namespace tlnp {

// An epoch of gradient descent, a Newton step or a tree. NaN marks what does not apply.
struct Epoch {
  double training_loss;
  double validation_loss = NAN;
  double learning_rate = NAN;
};

struct Fitted {
  Parameters parameters;
  std::vector<Epoch> curve;
};

}  // namespace tlnp
