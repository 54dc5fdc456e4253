#include "core/estimates/likelihood_ratio.h"

#include <cmath>

#include "core/eigen.h"

namespace tlnp {
namespace {

constexpr double kPriorCases = 3;
// In log odds of p-values.
constexpr double kHighestEdge = 2.4;
constexpr double kEdgeStep = 0.6;
constexpr double kEdgeWidth = 0.3;
constexpr int kGridPoints = 200;
constexpr int kSteps = 60;

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double log_odds(double p) { return std::log(p / (1 - p)); }

struct Shoulder {
  double edge;
  double area = 0;

  explicit Shoulder(double own_edge) : edge(own_edge) {
    double total = 0;
    for (int i = 0; i < kGridPoints; ++i) {
      const double x = (i + 0.5) / kGridPoints * 24 - 16;
      const double mass = logistic(x) * logistic(-x);
      area += height(x) * mass;
      total += mass;
    }
    area /= total;
  }

  double height(double x) const { return logistic((edge - x) / kEdgeWidth); }

  // Very narrow shoulders, and those that are nearly uniform, are less likely.
  double prior() const { return std::min(16 * area, 1.0) * (area > 0.5 && area < 1 ? 0.3 : 1); }
};

Eigen::MatrixXd densities(const std::vector<Shoulder>& shoulders, const Numbers& p_values) {
  return Eigen::MatrixXd::NullaryExpr(
      static_cast<Eigen::Index>(p_values.size()), static_cast<Eigen::Index>(shoulders.size()),
      [&](Eigen::Index i, Eigen::Index k) {
        return shoulders[k].height(log_odds(std::min(p_values[i], 0.999))) / shoulders[k].area;
      });
}

Eigen::VectorXd as_vector(const Numbers& values) {
  return Eigen::VectorXd::Map(values.data(), static_cast<Eigen::Index>(values.size()));
}

}  // namespace

Numbers log_likelihood_ratios(const Numbers& cases, const Numbers& weights, double least,
                              const Numbers& at) {
  require(cases.size() == weights.size() && least > 0);
  std::vector<Shoulder> shoulders{Shoulder(HUGE_VAL)};
  const double lowest = log_odds(std::min(3 * least, 0.5));
  for (int k = 0; kHighestEdge - k * kEdgeStep >= lowest - 1e-10; ++k) {
    shoulders.emplace_back(kHighestEdge - k * kEdgeStep);
  }
  Eigen::VectorXd mix = as_vector(collect(shoulders, &Shoulder::prior));
  mix /= mix.sum();
  const Eigen::VectorXd prior = kPriorCases * mix;
  const Eigen::MatrixXd of_cases = densities(shoulders, cases);
  // Expectation and maximisation.
  for (int step = 0; step < kSteps; ++step) {
    const Eigen::VectorXd pulls = as_vector(weights).cwiseQuotient(of_cases * mix);
    mix = mix.cwiseProduct(of_cases.transpose() * pulls) + prior;
    mix /= mix.sum();
  }
  const Eigen::VectorXd ratios = (densities(shoulders, at) * mix).array().log();
  return {ratios.data(), ratios.data() + ratios.size()};
}

}  // namespace tlnp
