#pragma once

#include <vector>

#include "core/losses/loss.h"
#include "core/runtime/context.h"
#include "core/training/network.h"
#include "core/training/problem.h"

namespace tlnp {

// The weighted loss of a network, plus penalty / 2 times the sum of its squared weights.
class Objective {
 public:
  Objective(Network& network, const Loss& loss, double penalty, Context& context);

  Network& network() { return network_; }
  double penalty() const { return penalty_; }

  // Without the penalty.
  double loss(const Parameters& parameters, const WeightedTiles& rows);

  // Returns the loss without the penalty, and sets the gradient with it.
  double loss_and_gradient(const Parameters& parameters, const WeightedTiles& rows,
                           Parameters& gradient);

  double penalty_cost(const Parameters& parameters) const;

  // The loss's Hessian, or nothing if the network offers none.
  std::vector<float> hessian(const Parameters& parameters, const WeightedTiles& rows);

 private:
  // Scores the rows chunk by chunk, and calls `then` on each while its slopes are at hand.
  template <typename Then>
  double sweep(const Parameters& parameters, const WeightedTiles& rows, bool training, Then then);

  Network& network_;
  const Loss& loss_;
  double penalty_;
  Context& context_;
  TileMatrix scores_, slopes_, curvatures_;
};

}  // namespace tlnp
