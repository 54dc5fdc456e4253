#include "core/methods/tuner.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "core/data/normal_scores.h"

namespace tlnp {
namespace {

constexpr size_t kEnoughConverged = 5;
constexpr double kRounding = 1e-9;

// Proposes the next lambda_0, given whether the last gave too many false alarms.
class NormalWeight {
 public:
  NormalWeight(const TunerSettings& settings, double balanced)
      : by_increment_(settings.search == Search::kIncrement),
        increment_(settings.increment),
        value_(by_increment_ || settings.search == Search::kUnweighted ? 1 : balanced) {}

  double value() const { return value_; }

  void move(bool up) {
    if (by_increment_) {
      if (moved_ && up != last_up_) increment_ /= 2;
      value_ *= up ? 1 + increment_ : 1 - increment_;
    } else {
      (up ? too_low_ : too_high_) = value_;
      const bool bracketed = too_low_ > 0 && too_high_ > 0;
      value_ = bracketed ? std::sqrt(too_low_ * too_high_) : value_ * (up ? 4 : 0.25);
    }
    moved_ = true;
    last_up_ = up;
  }

 private:
  bool by_increment_;
  double increment_, value_;
  double too_low_ = 0, too_high_ = 0;
  bool moved_ = false, last_up_ = false;
};

class PointTuner {
 public:
  PointTuner(const Workbench& bench, const GridPoint& point, const TunerSettings& settings)
      : bench_(bench), point_(point), settings_(settings) {}

  std::vector<Trial> run() const {
    const GroupWeights unit = group_weights(1);
    NormalWeight lambda(settings_, (1 - unit[kTargetNormal]) / unit[kTargetNormal]);
    const bool once = settings_.search == Search::kShift || settings_.search == Search::kUnweighted;
    std::vector<Trial> trials;
    bool any_admissible = false;
    while (true) {
      const bool warm = settings_.search == Search::kBisection && !trials.empty();
      trials.push_back(train(lambda.value(), warm ? &trials.back().fitted.parameters : nullptr));
      Trial& trial = trials.back();
      measure(bench_, settings_, once, trial);
      any_admissible = any_admissible || trial.admissible;
      if (trial.converged || once) break;
      lambda.move(!trial.admissible);
      if (trials.size() >= settings_.max_tries ||
          std::max(lambda.value(), 1 / lambda.value()) > settings_.lambda_limit) {
        break;
      }
    }
    if (!any_admissible) measure(bench_, settings_, true, trials.back());
    return trials;
  }

 private:
  GroupWeights group_weights(double lambda_normal) const {
    return cost_weights(bench_.groups(), point_, lambda_normal, settings_.sums);
  }

  Trial train(double lambda_normal, const Parameters* start) const {
    const GroupWeights weights = group_weights(lambda_normal);
    const Problem problem = make_problem(bench_.groups(), weights, bench_.seed(point_.model),
                                         {kNoFold, point_.first_target, point_.end_target});
    return {point_, lambda_normal, weights, bench_.train(point_.model, problem, start)};
  }

  const Workbench& bench_;
  const GridPoint& point_;
  const TunerSettings& settings_;
};

std::vector<double> expand_grid(double& least, double& greatest, double limit) {
  std::vector<double> added;
  if (least / 10 >= 1 / limit) added.push_back(least /= 10);
  if (greatest * 10 <= limit) added.push_back(greatest *= 10);
  return added;
}

}  // namespace

GroupWeights cost_weights(const Groups& groups, const GridPoint& point, double lambda_normal,
                          bool sums) {
  const auto count = [&](size_t rows) { return sums ? static_cast<double>(rows) : 1; };
  const size_t source_rows = source_abnormal_rows(groups);
  GroupWeights weights(groups.size());
  weights[kTargetNormal] = lambda_normal * count(groups[kTargetNormal].rows);
  weights[kTargetAbnormal] = point.lambda_target * count(point.end_target - point.first_target);
  for (size_t g = 0; g < groups.size(); ++g) {
    if (!groups[g].is_source_abnormal() || groups[g].rows == 0) continue;
    weights[g] = point.lambda_source * count(source_rows) * static_cast<double>(groups[g].rows) /
                 static_cast<double>(source_rows);
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

double miss_rate(const std::vector<float>& scores, const std::vector<double>& weights, double cut,
                 size_t first, size_t end) {
  double missed = 0;
  double total = 0;
  for (size_t row = first; row < std::min(end, scores.size()); ++row) {
    missed += scores[row] <= cut ? weights[row] : 0;
    total += weights[row];
  }
  return total > 0 ? missed / total : NAN;
}

void measure(const Workbench& bench, const TunerSettings& settings, bool shift, Trial& trial) {
  const GridPoint& point = trial.point;
  const Groups& groups = bench.groups();
  const auto scores = [&](size_t group) {
    return bench.score(point.model, trial.fitted.parameters, group);
  };
  const std::vector<float> normal = scores(kTargetNormal);
  if (shift) {
    trial.cut = NormalScores(normal, groups[kTargetNormal].weights).cut(settings.alpha).score;
    if (bench.loss().weight_only_shifts()) trial.lambda_normal *= std::exp(2 * trial.cut);
  }
  std::vector<float> source;
  std::vector<double> source_weights;
  for (size_t g = 0; g < groups.size(); ++g) {
    if (!groups[g].is_source_abnormal()) continue;
    const std::vector<float> more = scores(g);
    source.insert(source.end(), more.begin(), more.end());
    source_weights.insert(source_weights.end(), groups[g].weights.begin(), groups[g].weights.end());
  }
  trial.type1 = 1 - miss_rate(normal, groups[kTargetNormal].weights, trial.cut);
  trial.target_miss = miss_rate(scores(kTargetAbnormal), groups[kTargetAbnormal].weights, trial.cut,
                                point.first_target, point.end_target);
  trial.source_miss = miss_rate(source, source_weights, trial.cut);
  trial.admissible = trial.type1 <= settings.upper + kRounding;
  trial.converged = trial.admissible && trial.type1 >= settings.lower - kRounding;
}

std::vector<GridPoint> grid(const Workbench& bench, const std::vector<double>& lambda_target,
                            const std::vector<double>& lambda_source, size_t first_target,
                            size_t end_target) {
  std::vector<GridPoint> points;
  for (size_t model = 0; model < bench.models().size(); ++model) {
    for (size_t i = 0; i < lambda_source.size(); ++i) {
      points.push_back({model, lambda_target.at(i), lambda_source[i], first_target, end_target});
    }
  }
  return points;
}

std::vector<Trial> tune(const Workbench& bench, const std::vector<GridPoint>& points,
                        const TunerSettings& settings) {
  std::vector<std::vector<Trial>> by_point(points.size());
  bench.context().run(
      points.size(), [&](size_t i) { by_point[i] = PointTuner(bench, points[i], settings).run(); },
      [&](size_t i) { return bench.needs_host(points[i].model); });
  std::vector<Trial> trials;
  for (auto& more : by_point) std::move(more.begin(), more.end(), std::back_inserter(trials));
  return trials;
}

std::vector<Trial> tune_grid(const Workbench& bench, std::vector<double> lambda_source,
                             size_t first_target, const TunerSettings& settings) {
  double least = INFINITY;
  double greatest = 0;
  for (const double lambda : lambda_source) {
    if (lambda > 0) least = std::min(least, lambda);
    greatest = std::max(greatest, lambda);
  }
  // A shorter grid is the user's choice, and grows only to replace its own failures.
  const size_t enough = std::min(kEnoughConverged, lambda_source.size());

  std::vector<Trial> trials;
  size_t converged = 0;
  while (!lambda_source.empty()) {
    const std::vector<GridPoint> points =
        grid(bench, std::vector<double>(lambda_source.size(), 1), lambda_source, first_target,
             bench.groups()[kTargetAbnormal].rows);
    for (Trial& trial : tune(bench, points, settings)) {
      converged += static_cast<size_t>(trial.converged);
      trials.push_back(std::move(trial));
    }
    if (converged >= enough || greatest == 0) break;
    lambda_source = expand_grid(least, greatest, settings.lambda_limit);
  }
  return trials;
}

}  // namespace tlnp
