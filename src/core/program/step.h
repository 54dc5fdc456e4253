#pragma once

#include <string>
#include <vector>

#include "core/data/fields.h"

namespace tlnp {

// One step of a program: an operation on earlier values, with the arrays that it was fitted with.
// operations.h lists them all.
struct Step {
  std::string operation;
  std::vector<std::string> inputs;
  std::string output;
  Fields arrays;
};

using Steps = std::vector<Step>;

inline Numbers as_numbers(const float* values, size_t count) { return {values, values + count}; }

// `weights` holds those of one output after another.
inline Step dense_step(const std::string& input, const std::string& output, const float* weights,
                       const float* bias, size_t inputs, size_t outputs) {
  return {"dense",
          {input},
          output,
          {{{"weights", as_numbers(weights, inputs * outputs)},
            {"bias", as_numbers(bias, outputs)},
            {"relu", Numbers{0}}}}};
}

}  // namespace tlnp
