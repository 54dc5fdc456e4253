#pragma once

#include <cstddef>
#include <vector>

namespace tlnp {

// Some whole moments of a stream, from `first` up to `end`.
struct Window {
  size_t first, end;
  double budget;    // Its part of the chance of a false warning.
  double crowding;  // How many times as many rows its units have as the reference's, or 1.
};

// Rows in order, cut into moments within which they have none. Periods are runs of moments.
struct Stream {
  std::vector<size_t> starts;       // The first row of each moment, and then the number of rows.
  std::vector<size_t> period_ends;  // In moments.
  std::vector<double> weights;      // For each row.
  std::vector<size_t> units;        // For each row, or empty.
  double unit_rows = 1;             // The reference's rows to a unit.
  double horizon = 1;               // The rows that get the first half of the budget.
  bool independent = false;

  size_t moments() const { return starts.size() - 1; }
};

// The windows to test, by their ends: each period, and the latest 16, 32, 64, ... rows as the
// stream goes on. Their budgets follow the rows, and add up to 1 at most.
std::vector<Window> plan_windows(const Stream& stream);

}  // namespace tlnp
