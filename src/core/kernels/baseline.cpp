#include <cmath>

#include "core/kernels/kernels.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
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

}  // namespace

const Kernels& baseline_kernels() {
  static constexpr Kernels kTable = kernel_table("baseline");
  return kTable;
}

}  // namespace tlnp
