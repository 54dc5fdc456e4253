#pragma once

#include <cstddef>
#include <vector>

#include "core/runtime/random.h"
#include "core/training/problem.h"

namespace tlnp {

// Draws batches of whole tiles. Every stratum is in every batch with its full weight, and a small
// one, such as the target's abnormal rows, is in it whole.
class Batches {
 public:
  Batches(TileSpan x, const std::vector<Stratum>& strata, size_t batch_rows, uint64_t seed);

  // Valid until the next call.
  const WeightedTiles& next();

  // The batches that add up to the number of rows.
  size_t per_epoch() const;

 private:
  struct Deck {
    WeightedTiles rows;
    double weight;
    std::vector<float> tile_weights;
    std::vector<size_t> order;
    size_t dealt = 0;
    size_t per_batch = 1;
  };

  void share_out(size_t batch_tiles);

  std::vector<Deck> decks_;
  WeightedTiles batch_;
  Random random_;
};

}  // namespace tlnp
