#include "core/training/batches.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/kernels/kernels.h"

namespace tlnp {

Batches::Batches(TileSpan x, const std::vector<Stratum>& strata, size_t batch_rows, uint64_t seed)
    : random_(seed) {
  for (const Stratum& stratum : strata) {
    Deck deck{weigh_tiles(x, {stratum}), stratum.weight, {}, {}};
    deck.order.resize(deck.rows.tiles.size());
    std::iota(deck.order.begin(), deck.order.end(), 0);
    deck.dealt = deck.order.size();
    deck.tile_weights.resize(deck.order.size());
    for (size_t i = 0; i < deck.rows.weights.size(); ++i) {
      deck.tile_weights[i / kTileRows] += std::abs(deck.rows.weights[i]);
    }
    decks_.push_back(std::move(deck));
  }
  share_out(tiles_for(batch_rows));
}

// Equal shares of the batch, as far as each stratum can fill its own.
void Batches::share_out(size_t batch_tiles) {
  size_t used = decks_.size();
  for (size_t before = 0; used > before;) {
    before = used;
    for (Deck& deck : decks_) {
      if (used >= batch_tiles || deck.per_batch == deck.order.size()) continue;
      ++deck.per_batch;
      ++used;
    }
  }
  batch_.tiles.resize(used);
  batch_.weights.resize(used * kTileRows);
}

size_t Batches::per_epoch() const {
  size_t tiles = 0;
  for (const Deck& deck : decks_) tiles += deck.order.size();
  return (tiles + batch_.tiles.size() - 1) / batch_.tiles.size();
}

const WeightedTiles& Batches::next() {
  size_t filled = 0;
  for (Deck& deck : decks_) {
    if (deck.dealt + deck.per_batch > deck.order.size()) {
      random_.draw_to_front(deck.order, deck.order.size());
      deck.dealt = 0;
    }
    const size_t* hand = &deck.order[deck.dealt];
    deck.dealt += deck.per_batch;
    float drawn_weight = 0;
    for (size_t i = 0; i < deck.per_batch; ++i) drawn_weight += deck.tile_weights[hand[i]];
    const float factor = drawn_weight > 0 ? static_cast<float>(deck.weight) / drawn_weight : 0;
    for (size_t i = 0; i < deck.per_batch; ++i, ++filled) {
      batch_.tiles[filled] = deck.rows.tiles[hand[i]];
      const float* __restrict from = &deck.rows.weights[hand[i] * kTileRows];
      float* __restrict to = &batch_.weights[filled * kTileRows];
      for (size_t row = 0; row < kTileRows; ++row) to[row] = factor * from[row];
    }
  }
  return batch_;
}

}  // namespace tlnp
