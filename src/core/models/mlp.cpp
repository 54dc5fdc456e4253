// A ReLU network, stored as each layer's weights (output by output) and then each layer's biases.

#include <cmath>
#include <utility>

#include "core/models/network_model.h"

namespace tlnp {
namespace {

struct Layer {
  size_t inputs, outputs;
  size_t first_weight, first_bias;
};

std::vector<Layer> lay_out(size_t columns, std::vector<size_t> units) {
  units.push_back(1);
  std::vector<Layer> layers;
  size_t next = 0;
  for (const size_t outputs : units) {
    const size_t inputs = layers.empty() ? columns : layers.back().outputs;
    layers.push_back({inputs, outputs, next, 0});
    next += inputs * outputs;
  }
  for (Layer& layer : layers) layer.first_bias = std::exchange(next, next + layer.outputs);
  return layers;
}

class MlpNetwork final : public Network {
 public:
  explicit MlpNetwork(const std::vector<Layer>& layers) : layers_(layers) {
    for (size_t l = 0; l + 1 < layers.size(); ++l) {
      activations_.emplace_back(kChunkTiles, layers[l].outputs);
      slopes_.emplace_back(kChunkTiles, layers[l].outputs);
    }
  }

  size_t size() const override { return layers_.back().first_bias + 1; }
  size_t penalised() const override { return layers_.front().first_bias; }

  Parameters initial(Random& random) override {
    Parameters parameters(size());
    for (const Layer& layer : layers_) {
      const double bound = 1 / std::sqrt(static_cast<double>(layer.inputs));
      const auto draw = [&] { return static_cast<float>(bound * (2 * random.uniform() - 1)); };
      std::generate_n(&parameters[layer.first_weight], layer.inputs * layer.outputs, draw);
      std::generate_n(&parameters[layer.first_bias], layer.outputs, draw);
    }
    return parameters;
  }

  void forward(const float* parameters, TileSpan x, const float* weights, float* scores) override {
    for (size_t l = 0; l < layers_.size(); ++l) {
      const Layer& layer = layers_[l];
      const bool hidden = l < activations_.size();
      dense_for(weights)({parameters + layer.first_weight, parameters + layer.first_bias,
                          layer.inputs, layer.outputs, hidden},
                         input_of(l, x), hidden ? activations_[l].data() : scores);
    }
  }

  void backward(const float* parameters, TileSpan x, TileSpan slopes, float* gradient) override {
    for (size_t l = layers_.size(); l-- > 0;) {
      const Layer& layer = layers_[l];
      kernels().add_products(slopes, layer.outputs, input_of(l, x), layer.inputs,
                             gradient + layer.first_weight);
      kernels().add_column_sums(slopes, layer.outputs, gradient + layer.first_bias);
      if (l == 0) break;
      const DenseLayer transposed{parameters + layer.first_weight,
                                  nullptr,
                                  layer.outputs,
                                  layer.inputs,
                                  false,
                                  1,
                                  layer.inputs};
      kernels().fused_dense(transposed, slopes, slopes_[l - 1].data());
      kernels().zero_where_inactive(activations_[l - 1].data(), x.rows() * layer.inputs,
                                    slopes_[l - 1].data());
      slopes = slopes_[l - 1].first(x.count);
    }
  }

 private:
  TileSpan input_of(size_t layer, TileSpan x) const {
    return layer == 0 ? x : activations_[layer - 1].first(x.count);
  }

  const std::vector<Layer>& layers_;
  std::vector<TileMatrix> activations_, slopes_;
};

class MlpModel final : public NetworkModel {
 public:
  explicit MlpModel(std::vector<Layer> layers) : layers_(std::move(layers)) {}

  std::unique_ptr<Network> network() const override {
    return std::make_unique<MlpNetwork>(layers_);
  }

  Steps steps(const Parameters& parameters, const std::string& input,
              const std::string& output) const override {
    Steps chain;
    for (const Layer& layer : layers_) {
      const bool hidden = &layer != &layers_.back();
      chain.push_back(
          dense_step(chain.empty() ? input : chain.back().output,
                     hidden ? output + ", layer " + std::to_string(chain.size() + 1) : output,
                     &parameters[layer.first_weight], &parameters[layer.first_bias], layer.inputs,
                     layer.outputs));
      chain.back().arrays.values["relu"] = Numbers{static_cast<double>(hidden)};
    }
    return chain;
  }

 private:
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<NetworkModel> mlp_model(size_t columns, const std::vector<size_t>& hidden_units) {
  return std::make_unique<MlpModel>(lay_out(columns, hidden_units));
}

}  // namespace tlnp
