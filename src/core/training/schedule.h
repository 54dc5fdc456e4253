#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace tlnp {

// Cuts the rate when the monitored loss has stopped falling.
struct PlateauSettings {
  double factor = 1;
  size_t patience = 0;
  double threshold = 0;
  bool relative = true;
  size_t cooldown = 0;
  double lowest_rate = 0;
  double smallest_change = 0;
};

// A schedule that is known in advance is a table of multipliers, one per epoch.
struct ScheduleSettings {
  std::vector<double> multipliers;
  PlateauSettings plateau;
};

class Schedule {
 public:
  Schedule(const ScheduleSettings& settings, double rate) : settings_(settings), rate_(rate) {}

  double rate(size_t epoch) const { return rate_ * settings_.multipliers.at(epoch); }

  void observe(double loss) {
    const PlateauSettings& plateau = settings_.plateau;
    const double needed =
        plateau.relative ? best_ * (1 - plateau.threshold) : best_ - plateau.threshold;
    ++stalled_;
    if (loss < needed) {
      best_ = loss;
      stalled_ = 0;
    }
    if (cooling_ > 0) {
      --cooling_;
      stalled_ = 0;
    }
    if (stalled_ <= plateau.patience) return;
    const double lower = std::max(rate_ * plateau.factor, plateau.lowest_rate);
    if (rate_ - lower > plateau.smallest_change) rate_ = lower;
    cooling_ = plateau.cooldown;
    stalled_ = 0;
  }

 private:
  const ScheduleSettings& settings_;
  double rate_;
  double best_ = INFINITY;
  size_t stalled_ = 0, cooling_ = 0;
};

}  // namespace tlnp
