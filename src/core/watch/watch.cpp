#include "core/watch/watch.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/watch/tally.h"

namespace tlnp {
namespace {

// The log likelihood ratio for the reference that ends a warning.
constexpr double kRecovery = 6;
// The share of a stuck column's rows that may have other levels.
constexpr double kStray = 0.1;
// A short window cannot show its dependence, so as many rows before it have a say.
constexpr size_t kRowsBefore = 400;
// The rows' dependence over the reference's, past which they are not like it.
constexpr double kUnforeseen = 2.9;

struct Warning {
  double side, share, expected, inflation;
  double recovery = 0;

  // Adds some more rows, and says whether they end it.
  bool ends_with(const Share& rows) {
    const double faulty = std::clamp(share, 1e-4, 1 - 1e-4);
    // An event that the reference never showed is still possible, and less so than in the fault.
    const double usual =
        std::clamp(expected, std::min(1e-3, faulty / 10), 1 - std::min(1e-3, (1 - faulty) / 10));
    const double evidence = rows.value * std::log(usual / faulty) +
                            (1 - rows.value) * std::log((1 - usual) / (1 - faulty));
    recovery = std::max(recovery + evidence * rows.size / inflation, 0.0);
    return recovery > kRecovery;
  }
};

// Abnormal rows that the reference knows nothing of may all lie on the side that is tested.
Share abnormal_share(const Event& event, double side) {
  return std::isnan(event.abnormal.value) ? Share{side > 0 ? 1.0 : 0.0, HUGE_VAL} : event.abnormal;
}

Share mix_classes(const Event& event, double prevalence, double side) {
  const Share abnormal = abnormal_share(event, side);
  const double rest = 1 - prevalence;
  const double variance = rest * rest / event.normal.size + prevalence * prevalence / abnormal.size;
  return {rest * event.normal.value + prevalence * abnormal.value,
          std::min({1 / variance, event.normal.size + abnormal.size, 1e12})};
}

// The tests of one window.
class Judge {
 public:
  Judge(const Stream& stream, const Watch& watch, const Tally& tally, const Window& window)
      : stream_(stream), watch_(watch), tally_(tally), window_(window) {}

  std::optional<Warning> test(size_t event, const Share& rows) {
    const double known = watch_.events[event].inflation * window_.crowding;
    const double freedom = watch_.events[event].freedom;
    // Measuring the rows' own dependence is slow, and can only clear them.
    if (!differs(event, rows, known, freedom)) return std::nullopt;
    if (watch_.events[event].least > 0 && !is_at_one_level()) return std::nullopt;
    if (inflations_.empty()) measure();
    const double own = inflations_[event];
    if (own <= kUnforeseen * known) {
      return differs(event, rows, std::max(known, own / kMargin), freedom);
    }
    // Dependence that the reference lacks is known only from the runs, or from fewer units.
    const double told = std::clamp(rows.size / own, 3.0, kRuns - 1.0);
    return differs(event, rows, own, std::min(freedom, told));
  }

 private:
  // A sorted column repeats as a stuck one does, but passes through its levels.
  bool is_at_one_level() const {
    for (size_t event = 0; event < watch_.events.size(); ++event) {
      const double share = tally_.share(event, window_.first, window_.end).value;
      if (watch_.events[event].is_level && std::min(share, 1 - share) > kStray) return false;
    }
    return true;
  }

  void measure() {
    const size_t first = stream_.starts[window_.first];
    inflations_ = tally_.inflations(first, stream_.starts[window_.end]);
    if (stream_.starts[window_.end] - first >= kRowsBefore) return;
    const auto before = tally_.inflations(first - std::min(first, kRowsBefore), first);
    for (size_t event = 0; event < before.size(); ++event) {
      if (watch_.events[event].is_level)
        inflations_[event] = std::max(inflations_[event], before[event]);
    }
  }

  std::optional<Warning> differs(size_t index, Share rows, double inflation, double freedom) const {
    const Event& event = watch_.events[index];
    rows.size = std::max(rows.size / inflation, 1.0);
    const auto beyond = [&](const Share& other, double side, double chance) {
      const double gap = side * (rows.value - other.value);
      // One row's difference shows nothing.
      if (chance == 0 || gap <= 0 || gap * rows.size < 1) return false;
      const double t = side * share_difference(rows, other);
      return t > 0 && student_tail(t, freedom) < chance * window_.budget;
    };
    for (const double side : {1.0, -1.0}) {
      if (side > 0 && rows.value < event.least) continue;
      const double chance = side > 0 ? event.rise : event.fall;
      const Share few = mix_classes(event, watch_.least_prevalence, side);
      const Share many = mix_classes(event, watch_.most_prevalence, side);
      const auto [behind, ahead] = std::minmax({side * few.value, side * many.value});
      const double part = window_.first > 0 ? watch_.earlier_part : 0;
      if (beyond(few, side, chance * (1 - part)) && beyond(many, side, chance * (1 - part))) {
        return Warning{side, rows.value, side * ahead, inflation};
      }
      if (part == 0) continue;
      Share earlier = tally_.share(index, 0, window_.first);
      earlier.size = std::max(earlier.size / inflation, 1.0);
      const double slack =
          watch_.slack *
          std::max(side * (abnormal_share(event, side).value - event.normal.value), 0.0);
      // The end of an earlier fault is no change.
      earlier.value = std::clamp(side * (std::max(side * earlier.value, behind) + slack), 0.0, 1.0);
      if (beyond(earlier, side, chance * part))
        return Warning{side, rows.value, earlier.value, inflation};
    }
    return std::nullopt;
  }

  const Stream& stream_;
  const Watch& watch_;
  const Tally& tally_;
  const Window& window_;
  std::vector<double> inflations_;
};

// The share of the first event, towards 0 or 1, from which the window warns.
double limit_towards(Judge& judge, Share rows, double within, double beyond) {
  const double side = beyond > 0 ? 1 : -1;
  for (int step = 0; step < 20; ++step) {
    rows.value = (within + beyond) / 2;
    const auto warning = judge.test(0, rows);
    (warning && warning->side == side ? beyond : within) = rows.value;
  }
  return beyond;
}

}  // namespace

Findings watch_stream(const Stream& stream, const std::vector<Window>& windows, const Watch& watch,
                      bool with_limits, Context& context) {
  const Tally tally(stream, watch);
  const size_t events = watch.events.size();
  const size_t periods = stream.period_ends.size();
  Findings found{
      std::vector<double>(events * periods), std::vector<double>(events * periods), {}, {}};
  std::vector<std::optional<Warning>> warnings(events);
  std::vector<size_t> recovered(events);
  auto window = windows.begin();
  size_t period = 0;
  size_t period_first = 0;
  for (size_t end = 1; end <= stream.moments(); ++end) {
    context.checkpoint();
    const bool closes = end == stream.period_ends[period];
    for (size_t event = 0; event < events; ++event) {
      auto& warning = warnings[event];
      if (!warning || !warning->ends_with(tally.share(event, end - 1, end))) continue;
      warning.reset();
      recovered[event] = end - 1;
    }
    for (; window != windows.end() && window->end == end; ++window) {
      Judge judge(stream, watch, tally, *window);
      for (size_t event = 0; event < events; ++event) {
        if (warnings[event] || window->first < recovered[event]) continue;
        warnings[event] = judge.test(event, tally.share(event, window->first, end));
        if (warnings[event]) found.side[event * periods + period] = warnings[event]->side;
      }
      if (!with_limits || !closes || window->first != period_first) continue;
      const Share rows = tally.share(0, period_first, end);
      found.lower.push_back(limit_towards(judge, rows, watch.events[0].normal.value, 0));
      found.upper.push_back(limit_towards(judge, rows, watch.events[0].normal.value, 1));
    }
    if (!closes) continue;
    for (size_t event = 0; event < events; ++event) {
      if (warnings[event]) found.side[event * periods + period] = warnings[event]->side;
      found.share[event * periods + period] = tally.share(event, period_first, end).value;
    }
    period_first = end;
    ++period;
  }
  return found;
}

}  // namespace tlnp
