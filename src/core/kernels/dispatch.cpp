#include <stdexcept>

#include "core/kernels/kernels.h"

namespace tlnp {
namespace {

std::vector<const Kernels*> supported() {
  std::vector<const Kernels*> sets{&baseline_kernels()};
#ifdef TLNP_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sets.push_back(&avx2_kernels());
  }
#endif
#ifdef TLNP_HAS_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    sets.push_back(&avx512_kernels());
  }
#endif
  return sets;
}

const Kernels*& chosen() {
  static const Kernels* set = supported().back();
  return set;
}

}  // namespace

const Kernels& kernels() { return *chosen(); }

std::vector<std::string> available_instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels* set : supported()) names.emplace_back(set->name);
  return names;
}

void use_instruction_set(const std::string& name) {
  for (const Kernels* set : supported()) {
    if (name == set->name) {
      chosen() = set;
      return;
    }
  }
  throw std::invalid_argument("This processor does not run the instruction set " + name + ".");
}

}  // namespace tlnp
