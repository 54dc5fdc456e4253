// A stored detector's checksum, and the instruction sets that score it.

#include <cstring>

#include "bindings.h"
#include "core/kernels/kernels.h"

using namespace tlnp;
using namespace tlnp::bindings;

namespace {

// A hash of values alone, which is the same in every R version. It detects damage, not attacks.
class Checksum {
 public:
  void add(SEXP x) {
    R_CheckStack();
    const R_xlen_t length = Rf_isVector(x) ? XLENGTH(x) : 0;
    const auto size = static_cast<size_t>(length);
    mix(size);
    mix(TYPEOF(x));
    switch (TYPEOF(x)) {
      case RAWSXP:
        return add_bytes(RAW(x), size);
      case LGLSXP:
      case INTSXP:
        return add_bytes(INTEGER(x), size * sizeof(int));
      case REALSXP:
        return add_bytes(REAL(x), size * sizeof(double));
      case STRSXP:
        for (R_xlen_t i = 0; i < length; ++i) {
          add_bytes(CHAR(STRING_ELT(x, i)), LENGTH(STRING_ELT(x, i)));
        }
        return;
      case VECSXP:
        for (R_xlen_t i = 0; i < length; ++i) add(VECTOR_ELT(x, i));
        return;
      default:
        return;
    }
  }

  // 53 bits, which a double holds exactly.
  double value() const { return static_cast<double>(state_ >> 11U); }

 private:
  void mix(uint64_t word) {
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15ULL;
    state_ ^= state_ >> 29U;
  }

  void add_bytes(const void* data, size_t size) {
    const auto* bytes = static_cast<const unsigned char*>(data);
    size_t done = 0;
    for (uint64_t word = 0; done + sizeof word <= size; done += sizeof word) {
      std::memcpy(&word, bytes + done, sizeof word);
      mix(word);
    }
    for (; done < size; ++done) mix(bytes[done]);
  }

  uint64_t state_ = 1;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
double core_checksum(SEXP x) {
  Checksum checksum;
  checksum.add(x);
  return checksum.value();
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> core_instruction_sets() { return available_instruction_sets(); }

// Returns the set that was in use.
// [[Rcpp::export(rng = false)]]
std::string core_use_instruction_set(const std::string& name) {
  std::string previous = kernels().name;
  use_instruction_set(name);
  return previous;
}
