#pragma once

// What the package and its LibTorch worker say to each other, over one socket. Both are built
// together, so there is no versioning.

#include <cstdint>

namespace tlnp::protocol {

// The worker's end of the socket.
constexpr int kSocket = 3;

enum class Request : uint64_t {
  kLoad,      // Load, layers' widths, activation, device, module bytes -> Loaded
  kInitial,   // seed -> parameters
  kScore,     // parameters, rows -> scores
  kForward,   // parameters, rows -> scores, in training mode
  kBackward,  // slopes -> gradient, then the buffers' new values
};

// Each message is a Header and then `parts` byte strings, each after its 64-bit length.
struct Header {
  uint64_t code;  // A Request, or in a reply 1 if the only part is an error's text.
  uint64_t parts;
  uint64_t bytes;  // Of all that follows.
};

struct Load {
  uint64_t columns;
  double dropout;
};

// Parameters are ordered: weights (penalised), other trained values, buffers.
struct Loaded {
  uint64_t weights, trained, size;
};

}  // namespace tlnp::protocol
