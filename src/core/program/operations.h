#pragma once

// What a step can do. A value is a column of doubles, or a matrix in single precision.
//
// On columns, giving a column:
//   constant      `value`, in every row.
//   look_up       The element of `values` at each position, from 1, or else a gap.
//   log, +, ...   R's function of that name. See arithmetic.cpp.
//   distance      The one-class score. See one_class.h.
//   farthest      The greatest of the columns' distances from `center`, in units of `below` or
//                 `above`. A unit of 0 leaves a column out.
// On columns, giving a matrix:
//   encode        Indicators and scaled numbers. See encoder.h.
// On matrices, of which a step may read the first columns only:
//   dense         x `weights` + `bias`, and with `relu` no less than 0.
//   gaussian      exp(x `weights` + `bias` - `rate` |x|^2).
//   row_products  The sum of the products of two matrices' columns, plus `bias`.
//   trees         The sum of trees of one `depth`. Each asks at each level whether one of `columns`
//                 is over one of `cuts`. The answers, lowest bit first, pick one of its `leaves`.
// On columns and one-column matrices, giving a column:
//   sum           The inputs times `weights`, plus `intercept`.

#include <functional>
#include <optional>

#include "core/data/encoder.h"
#include "core/program/step.h"

namespace tlnp {

// One value of a program, for a block of rows.
struct Value {
  const double* column = nullptr;
  Numbers storage;  // Of a column that a step has made.
  std::optional<TileMatrix> matrix;
};

struct Block {
  std::vector<const Value*> inputs;
  size_t rows;
  Context& context;

  Table table() const;
  TileSpan tiles(size_t input) const { return inputs[input]->matrix.value().span(); }
};

// The width of a value that is a column.
constexpr size_t kColumn = 0;

// A step that is ready to run, on any thread unless it `needs_host`. Its result has been allocated.
struct Operation {
  size_t width;
  std::function<void(const Block&, Value& result)> run;
  bool needs_host = false;
};

// Throws unless the step fits inputs of these widths, so that no run reads out of bounds.
Operation make_operation(const Step& step, const std::vector<size_t>& widths);

// Empty if the step is not one of R's functions with that many arguments.
std::optional<Operation> arithmetic(const std::string& name, size_t arguments);

}  // namespace tlnp
