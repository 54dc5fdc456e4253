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

  // The three values of each epoch in turn.
  std::vector<double> flat_curve() const {
    std::vector<double> values;
    for (const Epoch& epoch : curve) {
      values.insert(values.end(),
                    {epoch.training_loss, epoch.validation_loss, epoch.learning_rate});
    }
    return values;
  }
};

}  // namespace tlnp
