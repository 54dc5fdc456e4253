#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tlnp {

enum class Outcome : uint8_t { kNormal, kAbnormal, kUnknown };

// The rows seen so far with each outcome: those that were not flagged, and then the alarms.
struct Counts {
  std::array<double, 6> rows;

  double& at(bool flagged, Outcome outcome);
  double of(bool flagged, Outcome outcome) const;

  // The chance that a row with no outcome is normal. Alarms are like the other alarms. The rest
  // hide `miss_odds` cases for each one that was caught.
  double normal_chance(bool flagged, double miss_odds) const;
};

// A share among about the latest `most` rows.
struct RecentShare {
  double share, rows, most;

  // A weight of NaN adds nothing.
  void add(double value, double weight);
};

// One threshold that follows the normal rows.
struct Tracker {
  double alpha, step, miss_odds;
  double most_unusual;  // The share of normal rows that the one-class score may flag alone.
  double least_floor;
  double threshold;
  double excess;  // How far the one-class score's floor lies above the threshold.
  Counts counts;

  double floor() const;

  // Flags a row, and moves as far as it counts as normal. That is returned, or NaN if the tracker
  // cannot yet tell.
  double add(double blend, double unusual, Outcome outcome);
};

}  // namespace tlnp
