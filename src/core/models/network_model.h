#pragma once

#include "core/models/model.h"
#include "core/training/network.h"

namespace tlnp {

// A model that is one Network, trained by Newton steps or by gradient descent.
class NetworkModel : public Model {
 public:
  virtual std::unique_ptr<Network> network() const = 0;

  std::unique_ptr<Trainer> trainer(const TrainingSet& set) const override;
  size_t size() const override { return network()->size(); }
  void score(const Parameters& parameters, TileSpan x, float* scores) const override;
};

std::unique_ptr<NetworkModel> linear_model(size_t columns);
std::unique_ptr<NetworkModel> quadratic_model(size_t columns);
std::unique_ptr<NetworkModel> mlp_model(size_t columns, const std::vector<size_t>& hidden_units);

}  // namespace tlnp
