#pragma once

#include <cstddef>
#include <vector>

namespace tlnp {

// What a column's values show of the order of the rows.
struct OrderedColumn {
  bool informative =
      false;  // It varies, and is not values dealt in turn, such as 1, 2, 3, 1, 2, 3.
  size_t rises = 0, falls = 0;
};

// Writes the ranks with a mean of 0 and a standard deviation of 1. Ties share their mean rank, and
// missing values come last.
OrderedColumn standardise_ranks(const double* values, size_t rows, double* ranks);

// How much further rows `lag` apart are than neighbours, in half their squared distance.
struct Gain {
  double mean, standard_error;
};

// For each column of a matrix, and last for the columns' average.
std::vector<Gain> neighbour_gains(const double* matrix, size_t rows, size_t columns, size_t lag);

}  // namespace tlnp
