// The meta-algorithm of the paper's equations (7) and (8), for one convex model, solved through its
// Lagrangian. The surrogate Type-I error stays under the band's upper end, and the surrogate target
// error within target_slack / sqrt(n_T) of the best. There is one trial per equation.

#include <cmath>
#include <optional>
#include <stdexcept>

#include "core/methods/choice.h"

namespace tlnp {
namespace {

constexpr size_t kMostSteps = 40;
constexpr double kCloseEnough = 2e-4;  // The slack left in a binding constraint, relative to it.

// A minimiser of the Lagrangian, with its surrogate risks.
struct Solution {
  Trial trial;
  double normal_risk, target_risk;
};

// The solution at the least multiplier that meets a constraint, whose `excess` falls as the
// multiplier grows. Nothing if no multiplier within the limit meets it.
template <typename Solve, typename Excess>
std::optional<Solution> least_multiplier(double start, double limit, Solve solve, Excess excess) {
  struct End {
    double log_multiplier = NAN, excess = NAN;
  } violated, met;
  std::optional<Solution> feasible;
  double at = std::log(start);
  for (size_t step = 0; step < kMostSteps && std::abs(at) <= std::log(limit); ++step) {
    Solution solution = solve(std::exp(at));
    const double over = excess(solution);
    (over > 0 ? violated : met) = {at, over};
    if (over <= 0) feasible = std::move(solution);
    if (over <= 0 && over > -kCloseEnough) break;
    const double width = met.log_multiplier - violated.log_multiplier;
    if (width < 1e-5) break;
    if (std::isnan(width)) {
      at += over > 0 ? 1.5 : -1.5;
    } else {
      const double share = (violated.excess + kCloseEnough / 2) / (violated.excess - met.excess);
      at = violated.log_multiplier + width * std::clamp(share, 0.1, 0.9);
    }
  }
  return feasible;
}

class Lagrangian {
 public:
  Lagrangian(const Workbench& bench, size_t model, const TunerSettings& band)
      : bench_(bench), model_(model), band_(band) {}

  // Minimises the weighted abnormal risks and the penalty, under the constraint on normal rows.
  Solution under_normal_bound(double lambda_target, double lambda_source) {
    std::optional<Solution> solution = least_multiplier(
        ratio_ * (lambda_target + lambda_source), band_.lambda_limit * band_.lambda_limit,
        [&](double lambda) { return minimise(lambda_target, lambda_source, lambda); },
        [&](const Solution& at) { return std::log(at.normal_risk / band_.upper + 1e-12); });
    if (!solution) {
      throw std::runtime_error(
          "No score keeps the surrogate Type-I error under alpha + epsilon / 2. Use a loss that "
          "falls to 0.");
    }
    ratio_ = std::max(solution->trial.lambda_normal / (lambda_target + lambda_source), 1e-3);
    return *solution;
  }

 private:
  Solution minimise(double lambda_target, double lambda_source, double lambda_normal) {
    const Groups& groups = bench_.groups();
    const GridPoint point{model_, lambda_target, lambda_source, 0, groups[kTargetAbnormal].rows};
    const GroupWeights weights = cost_weights(groups, point, lambda_normal, false);
    Problem problem = make_problem(groups, weights, bench_.seed(model_));
    problem.penalty_scale = 1 / (lambda_target + lambda_source + lambda_normal);
    Fitted fitted = bench_.train(model_, problem, latest_.empty() ? nullptr : &latest_);
    latest_ = fitted.parameters;
    return {{point, lambda_normal, weights, std::move(fitted)},
            risk(kTargetNormal),
            risk(kTargetAbnormal)};
  }

  double risk(size_t group) const {
    std::vector<float> scores = bench_.score(model_, latest_, group);
    if (scores.empty()) return 0;
    const Group& rows = bench_.groups()[group];
    const float size = (rows.abnormal ? -1.0F : 1.0F) / static_cast<float>(rows.rows);
    std::vector<float> weights(rows.weights.begin(), rows.weights.end());
    for (float& weight : weights) weight *= size;
    const size_t padded = tiles_for(scores.size()) * kTileRows;
    scores.resize(padded);
    weights.resize(padded);
    std::vector<float> unused(2 * padded);
    return bench_.loss().evaluate(
        {scores.data(), weights.data(), padded, unused.data(), &unused[padded]});
  }

  const Workbench& bench_;
  size_t model_;
  const TunerSettings& band_;
  Parameters latest_;
  double ratio_ = 10;  // Of lambda_0 to the other multipliers, where the last search ended.
};

// Equation (7) if there are target rows, then equation (8) if there are source rows.
std::vector<Solution> solve(const Workbench& bench, size_t model, const TunerSettings& band,
                            double target_slack) {
  Lagrangian lagrangian(bench, model, band);
  const auto target_rows = static_cast<double>(bench.groups()[kTargetAbnormal].rows);
  std::vector<Solution> solutions;
  if (target_rows > 0) solutions.push_back(lagrangian.under_normal_bound(1, 0));
  if (source_abnormal_rows(bench.groups()) == 0) return solutions;

  std::optional<Solution> transferred = lagrangian.under_normal_bound(0, 1);
  if (target_rows > 0) {
    const double bound = solutions[0].target_risk + target_slack / std::sqrt(target_rows);
    const auto excess = [&](const Solution& at) { return at.target_risk / bound - 1; };
    if (excess(*transferred) > 0) {
      transferred = least_multiplier(
          1, band.lambda_limit,
          [&](double lambda) { return lagrangian.under_normal_bound(lambda, 1); }, excess);
    }
  }
  // Without slack, the solution of (7) may be the only feasible point.
  if (transferred) solutions.push_back(std::move(*transferred));
  return solutions;
}

}  // namespace

Result fit_constrained(const Workbench& bench, const Fields& plan) {
  const TunerSettings band = read_tuner(plan);
  std::vector<Solution> solutions;
  bench.context().run(
      1, [&](size_t model) { solutions = solve(bench, model, band, plan.number("target_slack")); },
      [&](size_t model) { return bench.needs_host(model); });
  Choice choice;
  for (Solution& solution : solutions) {
    measure(bench, band, false, solution.trial);
    choice.trials.push_back(std::move(solution.trial));
  }
  choice.chosen = choice.trials.size() - 1;
  const Trial& last = choice.trials.back();
  choice.penalty_scale =
      1 / (last.point.lambda_target + last.point.lambda_source + last.lambda_normal);
  return keep_choice(bench, plan, choice);
}

}  // namespace tlnp
