#include <cmath>

#include "core/kernels/kernels.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#define TLNP_LANES 4
#define TLNP_TARGET
#include "core/kernels/generic/table.h"

namespace tlnp {
namespace {

Vec square_root(Vec x) {
#if defined(__x86_64__)
  return _mm_sqrt_ps(x);
#else
  return Vec{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
#endif
}

Bits load_bytes(const uint8_t* from) {
#if defined(__x86_64__)
  int32_t bytes = 0;
  std::memcpy(&bytes, from, sizeof bytes);
  const __m128i zero = _mm_setzero_si128();
  return reinterpret_cast<Bits>(
      _mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(bytes), zero), zero));
#else
  return Bits{from[0], from[1], from[2], from[3]};
#endif
}

Vec look_up(const float* table, Bits /*index*/) { return splat(*table); }

}  // namespace

const Kernels& baseline_kernels() {
  static constexpr Kernels kTable = kernel_table("baseline");
  return kTable;
}

}  // namespace tlnp
