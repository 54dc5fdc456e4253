#pragma once

// What rows in units, or with weights, are worth.

#include <cmath>

#include "core/data/fields.h"

namespace tlnp {

// Each row's weight, and its unit, block of time and subject, counted from 0. Rows that are
// independent have no units, and rows that are not in time have neither of the last two.
struct Design {
  Numbers weights;
  std::vector<size_t> units, blocks, subjects;
  double renewal = 0;          // How far the differences among subjects count.
  double memories = HUGE_VAL;  // How many times a series forgets its past.
};

struct MeanEstimate {
  double mean;
  double spread;    // The variance of the values.
  double variance;  // Of the mean.
  double freedom;   // The degrees of freedom that tell it.
  double alike;     // The correlation of each block's total with the next one's, or 0.
};

// With subjects and blocks, the variance is that by one plus that by the other less that by both
// (Cameron, Gelbach and Miller 2011).
class MeanEstimator {
 public:
  explicit MeanEstimator(const Design& design);

  MeanEstimate estimate(const Numbers& values) const;

 private:
  struct Way {
    std::vector<size_t> ids;
    size_t count = 0;
    double freedom = 0;

    Way() = default;
    Way(std::vector<size_t> own, const Numbers& shares);
    Numbers totals(const Numbers& values) const;
  };

  Numbers shares_;
  double renewal_;
  bool in_time_;
  Way first_, subjects_, cells_;
};

// Of events that a row shows or not: each one's share, and the inflation of its variance by the
// units. A slow series has shown less of its levels, and those have `level_freedom`.
struct EventShares {
  Numbers share, inflation;
  double size, freedom, level_freedom;
};

// `in_code` has for each event whether each code shows it.
EventShares event_shares(const std::vector<size_t>& codes, const Series& in_code,
                         const Design& design);

// The equal weights that these are worth.
double kish_size(const Numbers& weights);

// Of each total with the next one, or 0 if that is less.
double neighbour_correlation(const Numbers& totals);

}  // namespace tlnp
