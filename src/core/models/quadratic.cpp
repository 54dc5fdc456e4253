// x'Ax + b'x + c, stored as A, b and c. It is scored as x'(Ax + b) + c, so that the products of
// columns are never stored.

#include "core/models/network_model.h"

namespace tlnp {
namespace {

class QuadraticNetwork final : public Network {
 public:
  explicit QuadraticNetwork(size_t columns) : columns_(columns), buffer_(kChunkTiles, columns) {}

  size_t size() const override { return penalised() + 1; }
  size_t penalised() const override { return columns_ * (columns_ + 1); }

  void forward(const float* parameters, TileSpan x, const float* weights, float* scores) override {
    dense_for(weights)({parameters, parameters + columns_ * columns_, columns_, columns_}, x,
                       buffer_.data());
    kernels().row_products(x, buffer_.first(x.count), columns_, scores);
    const float intercept = parameters[penalised()];
    for (size_t row = 0; row < x.rows(); ++row) scores[row] += intercept;
  }

  void backward(const float* /*parameters*/, TileSpan x, TileSpan slopes,
                float* gradient) override {
    kernels().scale_rows(x, columns_, slopes.tiles[0], buffer_.data());
    const TileSpan scaled = buffer_.first(x.count);
    kernels().add_products(scaled, columns_, x, columns_, gradient);
    kernels().add_column_sums(scaled, columns_, gradient + columns_ * columns_);
    kernels().add_column_sums(slopes, 1, gradient + penalised());
  }

 private:
  size_t columns_;
  TileMatrix buffer_;
};

class QuadraticModel final : public NetworkModel {
 public:
  explicit QuadraticModel(size_t columns) : columns_(columns) {}

  std::unique_ptr<Network> network() const override {
    return std::make_unique<QuadraticNetwork>(columns_);
  }
  std::optional<size_t> linear_from() const override { return 0; }

  Steps steps(const Parameters& parameters, const std::string& input,
              const std::string& output) const override {
    const std::string slopes = output + ", slopes";
    return {dense_step(input, slopes, parameters.data(), &parameters[columns_ * columns_], columns_,
                       columns_),
            {"row_products", {input, slopes}, output, {{{"bias", Numbers{parameters.back()}}}}}};
  }

 private:
  size_t columns_;
};

}  // namespace

std::unique_ptr<NetworkModel> quadratic_model(size_t columns) {
  return std::make_unique<QuadraticModel>(columns);
}

}  // namespace tlnp
