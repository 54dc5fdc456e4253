// The tracker, from one state to the next.

#include "bindings.h"
#include "core/watch/tracker.h"

using namespace tlnp;
using namespace tlnp::bindings;

// Returns the threshold and the floor that each row meets, how far it counted as normal, and the
// tracker's state after the last.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_track(const std::vector<double>& blend, const std::vector<double>& unusual,
                      const std::vector<double>& outcomes, const Rcpp::List& state) {
  const auto number = [&](const char* name) { return field<double>(state, name); };
  Tracker tracker{
      number("alpha"),       number("step"),      number("miss_odds"), number("most_unusual"),
      number("least_floor"), number("threshold"), number("excess"),    {}};
  const auto counts = field<Numbers>(state, "counts");
  for (size_t i = 0; i < tracker.counts.rows.size(); ++i) tracker.counts.rows.at(i) = counts.at(i);
  const auto above = field<Numbers>(state, "above");
  const auto high = field<Numbers>(state, "high");
  RecentShare recent{high.at(0), high.at(1), number("recent")};
  Numbers thresholds;
  Numbers floors;
  Numbers normal;
  for (size_t row = 0; row < blend.size(); ++row) {
    thresholds.push_back(tracker.threshold);
    floors.push_back(tracker.floor());
    normal.push_back(
        tracker.add(blend[row], unusual.at(row), static_cast<Outcome>(as_count(outcomes.at(row)))));
    recent.add(above.at(row), normal.back());
  }
  const Counts& seen = tracker.counts;
  return Rcpp::List::create(
      Rcpp::Named("thresholds") = thresholds, Rcpp::Named("floors") = floors,
      Rcpp::Named("normal") = normal, Rcpp::Named("threshold") = tracker.threshold,
      Rcpp::Named("floor") = tracker.floor(), Rcpp::Named("excess") = tracker.excess,
      Rcpp::Named("high") = Numbers{recent.share, recent.rows},
      Rcpp::Named("counts") = Numbers(seen.rows.begin(), seen.rows.end()),
      Rcpp::Named("chances") = Numbers{seen.normal_chance(false, tracker.miss_odds),
                                       seen.normal_chance(true, tracker.miss_odds)});
}
