#include "core/models/torch/torch_model.h"

#include "core/models/torch/worker_process.h"

namespace tlnp {
namespace {

using protocol::bytes_of;
using protocol::Request;
using protocol::unpack;

class TorchNetwork final : public Network {
 public:
  TorchNetwork(WorkerProcess& worker, size_t columns, const protocol::Loaded& layout)
      : worker_(worker), columns_(columns), layout_(layout) {}

  size_t size() const override { return layout_.size; }
  size_t penalised() const override { return layout_.weights; }
  size_t chunk_tiles() const override { return 512; }

  Parameters initial(Random& random) override {
    const uint64_t seed = random.next();
    Parameters parameters(size());
    unpack(worker_.ask(Request::kInitial, {bytes_of(&seed)}).at(0), parameters.data(), size());
    return parameters;
  }

  // Rows outside the batch are not sent, as they would enter a module's batch statistics.
  void forward(const float* parameters, TileSpan x, const float* weights, float* scores) override {
    sent_.clear();
    for (size_t row = 0; row < x.rows(); ++row) {
      if (weights == nullptr || weights[row] != 0) sent_.push_back(row);
    }
    values_.resize(sent_.size() * columns_);
    for (size_t i = 0; i < sent_.size(); ++i) {
      for (size_t j = 0; j < columns_; ++j) values_[i * columns_ + j] = x.at(sent_[i], j);
    }
    const auto reply =
        worker_.ask(weights == nullptr ? Request::kScore : Request::kForward,
                    {bytes_of(parameters, size()), bytes_of(values_.data(), values_.size())});
    unpack(reply.at(0), values_.data(), sent_.size());
    std::fill_n(scores, x.rows(), 0.0F);
    for (size_t i = 0; i < sent_.size(); ++i) scores[sent_[i]] = values_[i];
  }

  void backward(const float* /*parameters*/, TileSpan /*x*/, TileSpan slopes,
                float* gradient) override {
    for (size_t i = 0; i < sent_.size(); ++i) values_[i] = slopes.at(sent_[i], 0);
    returned_.resize(size());
    unpack(worker_.ask(Request::kBackward, {bytes_of(values_.data(), sent_.size())}).at(0),
           returned_.data(), size());
    kernels().add_scaled(1, returned_.data(), layout_.trained, gradient);
  }

  void store_state(float* parameters) override {
    std::copy_n(returned_.data() + layout_.trained, size() - layout_.trained,
                parameters + layout_.trained);
  }

 private:
  WorkerProcess& worker_;
  size_t columns_;
  protocol::Loaded layout_;
  std::vector<size_t> sent_;
  std::vector<float> values_, returned_;
};

class TorchModel final : public NetworkModel {
 public:
  TorchModel(size_t columns, const TorchSettings& settings, Context& context)
      : columns_(columns), worker_(std::make_unique<WorkerProcess>(settings.program, context)) {
    const protocol::Load load{columns, settings.dropout};
    const auto reply = worker_->ask(
        Request::kLoad,
        {bytes_of(&load), bytes_of(settings.hidden_units.data(), settings.hidden_units.size()),
         settings.activation, settings.device, settings.module});
    unpack(reply.at(0), &layout_);
  }

  std::unique_ptr<Network> network() const override {
    return std::make_unique<TorchNetwork>(*worker_, columns_, layout_);
  }
  bool needs_host() const override { return true; }

 private:
  size_t columns_;
  std::unique_ptr<WorkerProcess> worker_;
  protocol::Loaded layout_{};
};

}  // namespace

std::unique_ptr<NetworkModel> torch_model(size_t columns, const TorchSettings& settings,
                                          Context& context) {
  return std::make_unique<TorchModel>(columns, settings, context);
}

}  // namespace tlnp
