#pragma once

#include <cstddef>
#include <vector>

#include "core/kernels/kernels.h"
#include "core/runtime/random.h"

namespace tlnp {

// Everything that a trained model needs to score rows, in an order of its own.
using Parameters = std::vector<float>;

// Tiles per pass through a built-in model: few enough for its buffers to stay in cache.
constexpr size_t kChunkTiles = 32;

// A score that is differentiable in its parameters. An instance holds the buffers of one thread.
class Network {
 public:
  virtual ~Network() = default;

  virtual size_t size() const = 0;

  // The penalty applies to this many leading parameters. Intercepts come after them.
  virtual size_t penalised() const = 0;

  virtual Parameters initial(Random& /*random*/) { return Parameters(size()); }

  // The most tiles that one forward() takes.
  virtual size_t chunk_tiles() const { return kChunkTiles; }

  // `weights` is null unless backward() follows. Rows that weigh 0 are no part of the batch.
  virtual void forward(const float* parameters, TileSpan x, const float* weights,
                       float* scores) = 0;

  // Adds the gradient for the rows of the last forward(), given the cost's slope at each score.
  virtual void backward(const float* parameters, TileSpan x, TileSpan slopes, float* gradient) = 0;

  // Writes back parameters that no gradient moves, such as running statistics.
  virtual void store_state(float* /*parameters*/) {}

  // Adds the Hessian of a linear score, given the cost's curvature at each row. False otherwise.
  virtual bool add_hessian(TileSpan /*x*/, const float* /*curvatures*/, float* /*hessian*/) {
    return false;
  }

  void score(const float* parameters, TileSpan x, float* scores) {
    for (size_t first = 0; first < x.count; first += chunk_tiles()) {
      forward(parameters, x.slice(first, chunk_tiles()), nullptr, scores + first * kTileRows);
    }
  }

 protected:
  static auto dense_for(const float* weights) {
    return weights != nullptr ? kernels().fused_dense : kernels().dense;
  }
};

}  // namespace tlnp
