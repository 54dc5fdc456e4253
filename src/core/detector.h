#pragma once

#include <vector>

#include "core/data/encoder.h"
#include "core/methods/ensemble.h"
#include "core/models/farthest.h"

namespace tlnp {

// Everything between a table and its scores.
struct Detector {
  Encoder encoder;
  std::vector<ScaledModel> models;
  Ensemble ensemble;
  Farthest novelty = {};

  // Encodes and scores a block of rows at a time. Throws if the parts do not belong together.
  void score(const Table& table, Context& context, double* scores) const;
};

}  // namespace tlnp
