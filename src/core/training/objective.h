#pragma once

#include <vector>

#include "core/losses/loss.h"
#include "core/runtime/context.h"
#include "core/training/network.h"
#include "core/training/problem.h"

namespace tlnp {

// ridge / 2 times the sum of the squared weights, plus lasso times the sum of their sizes.
struct Penalty {
  double ridge, lasso;

  Penalty times(double scale) const { return {ridge * scale, lasso * scale}; }
};

// The weighted loss of a network, plus a penalty.
class Objective {
 public:
  Objective(Network& network, const Loss& loss, Penalty penalty, Context& context);

  Network& network() { return network_; }
  const Penalty& penalty() const { return penalty_; }

  // Without the penalty.
  double loss(const Parameters& parameters, const WeightedTiles& rows);

  // Returns the loss without the penalty, and sets the gradient with the ridge.
  double loss_and_gradient(const Parameters& parameters, const WeightedTiles& rows,
                           Parameters& gradient);

  // Makes the gradient the shortest subgradient with the lasso.
  void add_lasso(const Parameters& parameters, Parameters& gradient) const;

  double penalty_cost(const Parameters& parameters) const;

  // The loss's Hessian, or nothing if the network offers none.
  std::vector<float> hessian(const Parameters& parameters, const WeightedTiles& rows);

 private:
  // Scores the rows chunk by chunk, and calls `then` on each while its slopes are at hand.
  template <typename Then>
  double sweep(const Parameters& parameters, const WeightedTiles& rows, bool training, Then then);

  Network& network_;
  const Loss& loss_;
  Penalty penalty_;
  Context& context_;
  TileMatrix scores_, slopes_, curvatures_;
};

}  // namespace tlnp
