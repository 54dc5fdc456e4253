#include "core/watch/tracker.h"

#include <algorithm>
#include <cmath>

namespace tlnp {
namespace {

constexpr double kMostHidden = 0.5;
// So many alarms were due where the lack of any tells that the threshold is too high.
constexpr double kDueAlarms = 5;

size_t place(bool flagged, Outcome outcome) {
  return 3 * static_cast<size_t>(flagged) + static_cast<size_t>(outcome);
}

}  // namespace

double& Counts::at(bool flagged, Outcome outcome) { return rows.at(place(flagged, outcome)); }

double Counts::of(bool flagged, Outcome outcome) const { return rows.at(place(flagged, outcome)); }

double Counts::normal_chance(bool flagged, double miss_odds) const {
  const double known = of(true, Outcome::kNormal) + of(true, Outcome::kAbnormal);
  const double is_false = known > 0 ? of(true, Outcome::kNormal) / known : 1;
  if (flagged) return is_false;
  const double caught = (1 - is_false) * (known + of(true, Outcome::kUnknown));
  const double hidden = caught * miss_odds - of(false, Outcome::kAbnormal);
  return 1 - std::clamp(hidden / std::max(of(false, Outcome::kUnknown), 1.0), 0.0, kMostHidden);
}

void RecentShare::add(double value, double weight) {
  if (!(weight > 0)) return;
  rows = std::min(rows + weight, most);
  share += weight * (value - share) / rows;
}

double Tracker::floor() const {
  return excess > 0 ? std::max(least_floor, threshold + excess) : least_floor;
}

double Tracker::add(double blend, double unusual, Outcome outcome) {
  const bool only_unusual = blend <= threshold && unusual > std::max(threshold, floor());
  const bool flagged = blend > threshold || only_unusual;
  ++counts.at(flagged, outcome);
  double normal = outcome == Outcome::kNormal ? 1 : 0;
  // Until an alarm is known to be false, those with no outcome may be the only false ones.
  const bool is_informed = counts.of(true, Outcome::kNormal) > 0 ||
                           (counts.of(true, Outcome::kUnknown) == 0 &&
                            counts.of(false, Outcome::kUnknown) * alpha > kDueAlarms);
  if (outcome == Outcome::kUnknown) {
    if (!is_informed) return NAN;
    normal = counts.normal_chance(flagged, miss_odds);
  }
  threshold += step * normal * (static_cast<double>(flagged) - alpha);
  excess =
      std::max(excess + step * normal * (static_cast<double>(only_unusual) - most_unusual), 0.0);
  return normal;
}

}  // namespace tlnp
