#include "core/training/newton.h"

#include <algorithm>
#include <deque>

#include "core/eigen.h"
#include "core/training/batches.h"

namespace tlnp {
namespace {

using Eigen::VectorXf;

constexpr size_t kMostSteps = 300;
constexpr size_t kRememberedSteps = 12;
constexpr size_t kStepsPerHessian = 12;
constexpr size_t kLargestHessian = 320;
constexpr size_t kMostBacktracks = 40;

Eigen::Map<VectorXf> as_vector(Parameters& values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

// The inverse Hessian, as a starting guess corrected by the latest steps.
class InverseHessian {
 public:
  void start_from(std::vector<float> hessian, Eigen::Index size, Objective& objective) {
    if (hessian.empty()) return;
    Eigen::Map<Eigen::MatrixXf> matrix(hessian.data(), size, size);
    // The damping keeps collinear and empty columns from making the sample singular.
    matrix.diagonal().array() =
        matrix.diagonal().array() * 1.001F + 1e-4F * matrix(size - 1, size - 1);
    matrix.diagonal().head(static_cast<Eigen::Index>(objective.network().penalised())).array() +=
        static_cast<float>(objective.penalty().ridge);
    factor_.compute(matrix);
    has_factor_ = matrix.allFinite() && factor_.info() == Eigen::Success;
  }

  void remember(VectorXf move, VectorXf change) {
    const float curvature = move.dot(change);
    if (!(curvature > 0)) return;
    if (steps_.size() == kRememberedSteps) steps_.pop_back();
    steps_.push_front({std::move(move), std::move(change), curvature, 0});
  }

  VectorXf times(VectorXf vector) {
    for (Step& step : steps_) {
      step.share = step.move.dot(vector) / step.curvature;
      vector -= step.share * step.change;
    }
    if (has_factor_) {
      vector = factor_.solve(vector);
    } else if (steps_.empty()) {
      vector /= std::max(1.0F, vector.stableNorm());
    } else {
      vector *= steps_.front().curvature / steps_.front().change.squaredNorm();
    }
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      vector += (step->share - step->change.dot(vector) / step->curvature) * step->move;
    }
    return vector;
  }

 private:
  struct Step {
    VectorXf move, change;
    float curvature, share;
  };

  std::deque<Step> steps_;  // Latest first.
  Eigen::LLT<Eigen::MatrixXf> factor_;
  bool has_factor_ = false;
};

struct Point {
  Parameters parameters;
  Parameters gradient, subgradient;  // Without the lasso, and with it.
  double cost = 0;

  void evaluate(Objective& objective, const WeightedTiles& rows) {
    cost = objective.loss_and_gradient(parameters, rows, gradient) +
           objective.penalty_cost(parameters);
    subgradient = gradient;
    objective.add_lasso(parameters, subgradient);
  }
};

// With a lasso, a step stays in one orthant, where the cost is smooth: a weight stops at 0, and
// leaves it only downhill.
void stay_in_orthant(const Point& from, size_t weights, Parameters& to) {
  for (size_t i = 0; i < weights; ++i) {
    const float side = from.parameters[i] != 0 ? from.parameters[i] : -from.subgradient[i];
    if (to[i] * side <= 0) to[i] = 0;
  }
}

// Backtracks along -direction until the cost falls enough. False if it never does.
bool search_line(Objective& objective, const WeightedTiles& rows, Point& from,
                 const VectorXf& direction, double promise, Point& to) {
  constexpr double kResolution = 1e-8;  // Of a cost summed in single precision.
  to.parameters.resize(from.parameters.size());
  double length = 1;
  for (size_t tried = 0; tried < kMostBacktracks; ++tried) {
    as_vector(to.parameters) = as_vector(from.parameters) - static_cast<float>(length) * direction;
    if (objective.penalty().lasso > 0) {
      stay_in_orthant(from, objective.network().penalised(), to.parameters);
    }
    to.evaluate(objective, rows);
    if (to.cost <= from.cost - 1e-4 * length * promise) return true;
    const double parabola = length * promise / (2 * (to.cost - from.cost + length * promise));
    length *= std::isfinite(parabola) ? std::clamp(parabola, 0.1, 0.5) : 0.1;
    if (length * promise < kResolution * from.cost) break;
  }
  return false;
}

}  // namespace

Fitted solve_newton(Objective& objective, TileSpan x, const Problem& problem, Parameters parameters,
                    double tolerance) {
  const size_t size = parameters.size();
  const WeightedTiles rows = weigh_tiles(x, problem.strata);
  Batches samples(x, problem.strata, std::max<size_t>(512, 8 * size), problem.seed);
  const bool sparse = objective.penalty().lasso > 0;
  InverseHessian inverse;
  Point current{std::move(parameters), {}, {}};
  Point next;
  current.evaluate(objective, rows);
  std::vector<Epoch> curve{{current.cost}};

  for (size_t step = 0; step < kMostSteps; ++step) {
    if (size <= kLargestHessian && !sparse && step % kStepsPerHessian == 0) {
      inverse.start_from(objective.hessian(current.parameters, samples.next()),
                         static_cast<Eigen::Index>(size), objective);
    }
    const VectorXf direction = inverse.times(as_vector(current.subgradient));
    const double promise = direction.dot(as_vector(current.subgradient));
    if (!(promise > tolerance * std::max(current.cost, 1e-3))) break;
    if (!search_line(objective, rows, current, direction, promise, next)) break;
    const VectorXf move = as_vector(next.parameters) - as_vector(current.parameters);
    const VectorXf change = as_vector(next.gradient) - as_vector(current.gradient);
    // Weights that rest at 0 are no part of the problem that the steps solve.
    inverse.remember(move, sparse ? VectorXf((move.array() != 0).select(change, 0)) : change);
    std::swap(current, next);
    curve.push_back({current.cost});
  }
  return {current.parameters, curve};
}

}  // namespace tlnp
