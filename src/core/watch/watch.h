#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "core/runtime/context.h"
#include "core/watch/shares.h"
#include "core/watch/stream.h"

namespace tlnp {

// Something that a row shows or does not, and what the reference says of it.
struct Event {
  std::vector<double> in_code;  // 1 for each code of a row that shows it.
  Share normal, abnormal;       // The abnormal share is NaN if it is unknown.
  double inflation;             // Of a share's variance in the normal rows, by their units.
  double freedom;               // The degrees with which the reference knows that.
  double rise, fall;            // The chance of a false warning of each.
  bool is_level;  // Levels share their dependence. Gaps and repeats each have their own.
  double least;   // If above 0, a rise must reach this share, at one level.

  double total(const std::vector<double>& by_code) const {
    return std::inner_product(by_code.begin(), by_code.end(), in_code.begin(), 0.0);
  }
};

struct Watch {
  const uint8_t* codes;  // For each row, from 0.
  std::vector<Event> events;
  double least_prevalence, most_prevalence;
  // This part of each chance tests against the stream's earlier rows, whose prevalence may differ
  // by the `slack`.
  double earlier_part, slack;
};

// For each event, and within it each period.
struct Findings {
  std::vector<double> side;  // 1 after a rise, -1 after a fall, and else 0.
  std::vector<double> share;
  std::vector<double> lower, upper;  // Of the first event only: past these a period alone warns.
};

// A warning starts where a window differs from the reference at every prevalence. It lasts until
// the rows since then favour the reference clearly, and the windows then start afresh.
Findings watch_stream(const Stream& stream, const std::vector<Window>& windows, const Watch& watch,
                      bool with_limits, Context& context);

}  // namespace tlnp
