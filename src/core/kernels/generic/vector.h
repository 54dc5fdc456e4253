#pragma once

// The headers of this folder are compiled once per instruction set. The including file defines
// TLNP_LANES, TLNP_TARGET, square_root(), load_bytes() and look_up(). Everything has internal
// linkage, so that the linker cannot mix the copies.

#include <cstdint>
#include <cstring>

#include "core/kernels/kernels.h"

#define TLNP_INLINE TLNP_TARGET inline __attribute__((always_inline))
#define TLNP_UNROLL _Pragma("GCC unroll 16")

namespace tlnp {
namespace {

constexpr size_t kLanes = TLNP_LANES;
using Vec = float __attribute__((vector_size(4 * TLNP_LANES)));
using Bits = int32_t __attribute__((vector_size(4 * TLNP_LANES)));

TLNP_TARGET Vec square_root(Vec x);
TLNP_TARGET Bits load_bytes(const uint8_t* from);

// table[index] in each lane, from a table of 2^kLookUpLevels values.
constexpr size_t kLookUpLevels = kLanes == 16 ? 4 : (kLanes == 8 ? 3 : 0);
TLNP_TARGET Vec look_up(const float* table, Bits index);

TLNP_INLINE Vec splat(float value) { return value - Vec{}; }

TLNP_INLINE Vec load(const float* from, size_t count = kLanes) {
  Vec values{};
  std::memcpy(&values, from, count * sizeof(float));
  return values;
}

TLNP_INLINE void store(float* to, Vec values, size_t count = kLanes) {
  std::memcpy(to, &values, count * sizeof(float));
}

// A product that is rounded before it is added to. Scoring uses it in place of fused multiply-adds,
// which the baseline lacks, so that a score tied with the threshold stays tied on every processor.
TLNP_INLINE Vec times(Vec a, Vec b) {
  Vec product = a * b;
#if defined(__x86_64__)
  asm("" : "+v"(product));
#elif defined(__aarch64__)
  asm("" : "+w"(product));
#endif
  return product;
}

TLNP_INLINE Vec larger(Vec a, Vec b) { return a > b ? a : b; }
TLNP_INLINE Vec smaller(Vec a, Vec b) { return a < b ? a : b; }

TLNP_INLINE float sum_lanes(Vec values) {
  using Quad = float __attribute__((vector_size(16)));
  Quad quads[kLanes / 4];
  std::memcpy(quads, &values, sizeof values);
  TLNP_UNROLL
  for (size_t i = 1; i < kLanes / 4; ++i) quads[0] += quads[i];
  return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}

// exp(x) as 2^n exp(r) with |r| <= log(2) / 2, to about one part in 10^7. It saturates at +-80.
TLNP_INLINE Vec exponential(Vec x) {
  x = smaller(larger(x, splat(-80)), splat(80));
  const Bits biased = __builtin_convertvector(times(x, splat(1.44269504F)) + 127.5F, Bits);
  const Vec n = __builtin_convertvector(biased - 127, Vec);
  const Vec r = (x - times(n, splat(0.693359375F))) + times(n, splat(2.12194440e-4F));
  Vec series = times(r, splat(1.0F / 720)) + 1.0F / 120;
  series = times(series, r) + 1.0F / 24;
  series = times(series, r) + 1.0F / 6;
  series = times(series, r) + 0.5F;
  series = times(series, r) + 1.0F;
  return (times(series, r) + 1.0F) * reinterpret_cast<Vec>(biased << 23);
}

// log(1 + x) for x in [0, 1], as 2 atanh(x / (2 + x)).
TLNP_INLINE Vec log_one_plus(Vec x) {
  const Vec ratio = x / (x + 2.0F);
  const Vec square = ratio * ratio;
  Vec series = square * (2.0F / 13) + 2.0F / 11;
  series = series * square + 2.0F / 9;
  series = series * square + 2.0F / 7;
  series = series * square + 2.0F / 5;
  series = series * square + 2.0F / 3;
  return (series * square + 2.0F) * ratio;
}

}  // namespace
}  // namespace tlnp
