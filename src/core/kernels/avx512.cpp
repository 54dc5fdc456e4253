#include "core/kernels/kernels.h"

#ifdef TLNP_HAS_AVX
#include <immintrin.h>

#define TLNP_LANES 16
#define TLNP_TARGET __attribute__((target("avx512f,avx512dq,fma")))
#include "core/kernels/generic/table.h"

namespace tlnp {
namespace {

TLNP_TARGET Vec square_root(Vec x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }

}  // namespace

const Kernels& avx512_kernels() {
  static constexpr Kernels kTable = kernel_table("avx512");
  return kTable;
}

}  // namespace tlnp
#endif
