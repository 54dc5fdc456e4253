#include "core/training/objective.h"

#include <algorithm>
#include <cmath>

namespace tlnp {

Objective::Objective(Network& network, const Loss& loss, Penalty penalty, Context& context)
    : network_(network),
      loss_(loss),
      penalty_(penalty),
      context_(context),
      scores_(network.chunk_tiles(), 1),
      slopes_(network.chunk_tiles(), 1),
      curvatures_(network.chunk_tiles(), 1) {}

template <typename Then>
double Objective::sweep(const Parameters& parameters, const WeightedTiles& rows, bool training,
                        Then then) {
  double total = 0;
  for (size_t first = 0; first < rows.tiles.size(); first += scores_.tiles()) {
    context_.checkpoint();
    const TileSpan x = rows.span().slice(first, scores_.tiles());
    const float* weights = &rows.weights[first * kTileRows];
    network_.forward(parameters.data(), x, training ? weights : nullptr, scores_.data());
    total +=
        loss_.evaluate({scores_.data(), weights, x.rows(), slopes_.data(), curvatures_.data()});
    then(x);
  }
  return total;
}

double Objective::loss(const Parameters& parameters, const WeightedTiles& rows) {
  return sweep(parameters, rows, false, [](TileSpan /*x*/) {});
}

double Objective::loss_and_gradient(const Parameters& parameters, const WeightedTiles& rows,
                                    Parameters& gradient) {
  gradient.assign(parameters.size(), 0);
  kernels().add_scaled(static_cast<float>(penalty_.ridge), parameters.data(), network_.penalised(),
                       gradient.data());
  return sweep(parameters, rows, true, [&](TileSpan x) {
    network_.backward(parameters.data(), x, slopes_.first(x.count), gradient.data());
  });
}

void Objective::add_lasso(const Parameters& parameters, Parameters& gradient) const {
  if (penalty_.lasso == 0) return;
  const auto lasso = static_cast<float>(penalty_.lasso);
  for (size_t i = 0, count = network_.penalised(); i < count; ++i) {
    gradient[i] += parameters[i] == 0 ? -std::clamp(gradient[i], -lasso, lasso)
                                      : std::copysign(lasso, parameters[i]);
  }
}

double Objective::penalty_cost(const Parameters& parameters) const {
  double cost = 0;
  for (size_t i = 0, count = network_.penalised(); i < count; ++i) {
    const double size = std::abs(parameters[i]);
    cost += (penalty_.ridge / 2 * size + penalty_.lasso) * size;
  }
  return cost;
}

std::vector<float> Objective::hessian(const Parameters& parameters, const WeightedTiles& rows) {
  std::vector<float> sums(parameters.size() * parameters.size());
  bool offered = true;
  sweep(parameters, rows, false,
        [&](TileSpan x) { offered = network_.add_hessian(x, curvatures_.data(), sums.data()); });
  return offered ? sums : std::vector<float>();
}

}  // namespace tlnp
