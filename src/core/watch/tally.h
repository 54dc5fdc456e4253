#pragma once

#include <vector>

#include "core/watch/watch.h"

namespace tlnp {

constexpr size_t kRuns = 20;
// Runs are short, so dependence is taken as this many times what they show.
constexpr double kMargin = 1.5;

// The events' shares in any run of a stream's rows, and how dependent those rows look.
class Tally {
 public:
  Tally(const Stream& stream, const Watch& watch);

  // From one moment up to another. The size allows for weights, but not for dependence.
  Share share(size_t event, size_t first, size_t end) const;

  // The inflation of each event's variance that runs of these rows show, or 1.
  std::vector<double> inflations(size_t first_row, size_t end_row) const;

 private:
  const Stream& stream_;
  const Watch& watch_;
  // Totals before each moment: of the weights, of their squares, and of each event's weights.
  std::vector<double> weights_, squares_, totals_;
};

}  // namespace tlnp
