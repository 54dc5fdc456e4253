#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace tlnp {

// SplitMix64 with its own distributions, as the standard library's differ by platform.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // The seed of one task, so that a result does not depend on which thread ran it.
  static uint64_t task_seed(uint64_t seed, uint64_t task) {
    return Random(seed ^ Random(task).next()).next();
  }

  uint64_t next() {
    uint64_t bits = (state_ += 0x9e3779b97f4a7c15ULL);
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31U);
  }

  // In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1.0p-53; }

  size_t below(size_t bound) { return static_cast<size_t>(uniform() * static_cast<double>(bound)); }

  // Moves a random sample of `count` items, in random order, to the front.
  template <typename Items>
  void draw_to_front(Items& items, size_t count) {
    for (size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  }

 private:
  uint64_t state_;
};

}  // namespace tlnp
