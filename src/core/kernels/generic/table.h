#pragma once

#include "core/kernels/generic/dense.h"
#include "core/kernels/generic/elementwise.h"
#include "core/kernels/generic/losses.h"
#include "core/kernels/generic/trees.h"

namespace tlnp {
namespace {

constexpr Kernels kernel_table(const char* name) {
  return {name,       dense<false>, dense<true>,         add_products,      add_column_sums,
          scale_rows, row_products, zero_where_inactive, exp_less_row_term, add_scaled,
          loss,       moment_step,  add_trees<>,         try_splits,        add_cut_gains};
}

}  // namespace
}  // namespace tlnp
