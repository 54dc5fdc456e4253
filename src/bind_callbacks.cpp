// Models and losses written in R. Their errors unwind through the core and reach the user intact.

#include <cmath>

#include "bindings.h"

namespace tlnp::bindings {
namespace {

Rcpp::NumericMatrix as_matrix(TileSpan x, size_t columns, const std::vector<size_t>& rows) {
  Rcpp::NumericMatrix values(static_cast<int>(rows.size()), static_cast<int>(columns));
  for (size_t j = 0; j < columns; ++j) {
    for (size_t i = 0; i < rows.size(); ++i) values(i, j) = x.at(rows[i], j);
  }
  return values;
}

Rcpp::NumericVector checked(SEXP result, size_t size) {
  Rcpp::NumericVector values(result);
  if (static_cast<size_t>(values.size()) != size) {
    throw std::length_error("An R function returned the wrong number of values.");
  }
  return values;
}

// R keeps the trained objects. The only parameter is an object's number.
class HostTrainer final : public Trainer {
 public:
  HostTrainer(const Rcpp::Function& train, const TrainingSet& set) : train_(train), set_(set) {}

  Fitted train(const Problem& problem, const Parameters* /*start*/) const override {
    std::vector<size_t> rows;
    std::vector<double> labels;
    std::vector<double> weights;
    for (const Stratum& stratum : problem.strata) {
      rows.insert(rows.end(), stratum.slots.begin(), stratum.slots.end());
      labels.resize(rows.size(), stratum.abnormal ? 1 : 0);
      const double size = stratum.weight / stratum.total_row_weight();
      for (const double weight : stratum.row_weights) weights.push_back(size * weight);
    }
    const Rcpp::NumericMatrix x = as_matrix(set_.x.span(), set_.x.columns(), rows);
    return {{Rcpp::as<float>(train_(x, labels, weights))}, {}};
  }

 private:
  Rcpp::Function train_;
  const TrainingSet& set_;
};

class HostModel final : public Model {
 public:
  HostModel(size_t columns, const Rcpp::Function& train, const Rcpp::Function& score)
      : columns_(columns), train_(train), score_(score) {}

  std::unique_ptr<Trainer> trainer(const TrainingSet& set) const override {
    return std::make_unique<HostTrainer>(train_, set);
  }
  size_t size() const override { return 1; }
  bool needs_host() const override { return true; }

  void score(const Parameters& parameters, TileSpan x, float* scores) const override {
    std::vector<size_t> rows(x.rows());
    std::iota(rows.begin(), rows.end(), 0);
    const Rcpp::NumericVector values =
        checked(score_(parameters[0], as_matrix(x, columns_, rows)), rows.size());
    std::copy(values.begin(), values.end(), scores);
  }

 private:
  size_t columns_;
  Rcpp::Function train_, score_;
};

class HostLoss final : public Loss {
 public:
  explicit HostLoss(const Rcpp::Function& terms) : terms_(terms) {}

  bool needs_host() const override { return true; }

  double evaluate(const LossRows& rows) const override {
    std::vector<double> margins(rows.count);
    for (size_t i = 0; i < rows.count; ++i) {
      if (rows.weights[i] != 0) margins[i] = rows.weights[i] < 0 ? -rows.scores[i] : rows.scores[i];
    }
    const Rcpp::NumericVector terms = checked(terms_(margins), 2 * rows.count);
    const double* values = terms.begin();
    double total = 0;
    for (size_t i = 0; i < rows.count; ++i) {
      total += std::abs(rows.weights[i]) * values[i];
      rows.slopes[i] = static_cast<float>(rows.weights[i] * values[rows.count + i]);
      rows.curvatures[i] = std::abs(rows.weights[i]) * kFlatCurvature;
    }
    return total;
  }

 private:
  Rcpp::Function terms_;
};

}  // namespace

std::unique_ptr<Model> host_model(size_t columns, const Rcpp::Function& train,
                                  const Rcpp::Function& score) {
  return std::make_unique<HostModel>(columns, train, score);
}

std::unique_ptr<Loss> host_loss(const Rcpp::Function& terms) {
  return std::make_unique<HostLoss>(terms);
}

}  // namespace tlnp::bindings
