#include "core/kernels/kernels.h"

#ifdef TLNP_HAS_AVX512
#include <immintrin.h>

#define TLNP_LANES 16
#define TLNP_TARGET __attribute__((target("avx512f,avx512dq,fma")))
#include "core/kernels/generic/table.h"

namespace tlnp {
namespace {

TLNP_TARGET Vec square_root(Vec x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }

TLNP_TARGET Bits load_bytes(const uint8_t* from) {
  const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  return reinterpret_cast<Bits>(_mm512_maskz_cvtepu8_epi32(0xFFFF, bytes));
}

TLNP_TARGET Vec look_up(const float* table, Bits index) {
  return _mm512_maskz_permutexvar_ps(0xFFFF, reinterpret_cast<__m512i>(index), load(table));
}

}  // namespace

const Kernels& avx512_kernels() {
  static constexpr Kernels kTable = kernel_table("avx512");
  return kTable;
}

}  // namespace tlnp
#endif
