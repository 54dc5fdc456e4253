#include "core/kernels/kernels.h"

#ifdef TLNP_HAS_AVX2
#include <immintrin.h>

#define TLNP_LANES 8
#define TLNP_TARGET __attribute__((target("avx2,fma")))
#include "core/kernels/generic/table.h"

namespace tlnp {
namespace {

TLNP_TARGET Vec square_root(Vec x) { return _mm256_sqrt_ps(x); }

TLNP_TARGET Bits load_bytes(const uint8_t* from) {
  const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from));
  return reinterpret_cast<Bits>(_mm256_cvtepu8_epi32(bytes));
}

TLNP_TARGET Vec look_up(const float* table, Bits index) {
  return _mm256_permutevar8x32_ps(load(table), reinterpret_cast<__m256i>(index));
}

}  // namespace

const Kernels& avx2_kernels() {
  static constexpr Kernels kTable = kernel_table("avx2");
  return kTable;
}

}  // namespace tlnp
#endif
