// b'x + c, stored as b and then c.

#include "core/models/network_model.h"

namespace tlnp {
namespace {

class LinearNetwork final : public Network {
 public:
  explicit LinearNetwork(size_t columns) : columns_(columns) {}

  size_t size() const override { return columns_ + 1; }
  size_t penalised() const override { return columns_; }

  void forward(const float* parameters, TileSpan x, const float* weights, float* scores) override {
    dense_for(weights)({parameters, parameters + columns_, columns_, 1}, x, scores);
  }

  void backward(const float* /*parameters*/, TileSpan x, TileSpan slopes,
                float* gradient) override {
    kernels().add_products(slopes, 1, x, columns_, gradient);
    kernels().add_column_sums(slopes, 1, gradient + columns_);
  }

  bool add_hessian(TileSpan x, const float* curvatures, float* hessian) override {
    TileMatrix with_ones(x.count, size());
    TileMatrix scaled(x.count, size());
    for (size_t t = 0; t < x.count; ++t) {
      std::fill_n(std::copy_n(x.tiles[t], columns_ * kTileRows, with_ones.tile(t)), kTileRows, 1.F);
    }
    kernels().scale_rows(with_ones.span(), size(), curvatures, scaled.data());
    kernels().add_products(scaled.span(), size(), with_ones.span(), size(), hessian);
    return true;
  }

 private:
  size_t columns_;
};

class LinearModel final : public NetworkModel {
 public:
  explicit LinearModel(size_t columns) : columns_(columns) {}

  std::unique_ptr<Network> network() const override {
    return std::make_unique<LinearNetwork>(columns_);
  }
  std::optional<size_t> linear_from() const override { return 0; }

  Steps steps(const Parameters& parameters, const std::string& input,
              const std::string& output) const override {
    return {dense_step(input, output, parameters.data(), &parameters[columns_], columns_, 1)};
  }

 private:
  size_t columns_;
};

}  // namespace

std::unique_ptr<NetworkModel> linear_model(size_t columns) {
  return std::make_unique<LinearModel>(columns);
}

}  // namespace tlnp
