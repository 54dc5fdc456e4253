// What samples of scored rows tell: cuts, p-values, means and likelihood ratios.

#include "bindings.h"
#include "core/data/normal_scores.h"
#include "core/estimates/design_effect.h"
#include "core/estimates/likelihood_ratio.h"

using Rcpp::List;
using Rcpp::Named;
using namespace tlnp;
using namespace tlnp::bindings;

namespace {

// Empty where the sample has no such field.
Numbers optional_field(const List& sample, const char* name) {
  const bool has =
      sample.containsElementNamed(name) && !field<Rcpp::RObject>(sample, name).isNULL();
  return has ? field<Numbers>(sample, name) : Numbers();
}

Numbers read_weights(const List& sample, size_t rows) {
  Numbers weights = optional_field(sample, "weight");
  require(weights.empty() || weights.size() == rows);
  weights.resize(rows, 1);
  return weights;
}

NormalScores read_scores(const List& sample) {
  const auto scores = field<Rcpp::NumericVector>(sample, "score");
  if (std::any_of(scores.begin(), scores.end(), [](double score) { return std::isnan(score); })) {
    throw std::invalid_argument("Each row needs a score.");
  }
  return {scores, read_weights(sample, scores.size())};
}

Design read_design(const List& sample, size_t rows) {
  const auto ids = [&](const char* name) { return as_indices(optional_field(sample, name)); };
  Design design{read_weights(sample, rows), ids("unit"), ids("block"), ids("subject")};
  for (const double renewal : optional_field(sample, "renewal")) design.renewal = renewal;
  for (const double memories : optional_field(sample, "memories")) design.memories = memories;
  return design;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cuts(const Rcpp::List& sample, const std::vector<double>& alphas) {
  const NormalScores reference = read_scores(sample);
  std::vector<NormalScores::Cut> cuts;
  cuts.reserve(alphas.size());
  for (const double alpha : alphas) cuts.push_back(reference.cut(alpha));
  return List::create(Named("score") = collect(cuts, &NormalScores::Cut::score),
                      Named("tied") = collect(cuts, &NormalScores::Cut::tied));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_p_values(const Rcpp::List& sample, const std::vector<double>& scores,
                                  double size) {
  const NormalScores reference = read_scores(sample);
  return collect(scores, [&](double score) { return reference.p_value(score, size); });
}

// The shares of the sample that lie above each score, and at it.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_shares(const Rcpp::List& sample, const std::vector<double>& scores) {
  const NormalScores reference = read_scores(sample);
  return List::create(
      Named("above") = collect(scores, [&](double score) { return reference.share_above(score); }),
      Named("at") = collect(scores, [&](double score) { return reference.share_at(score); }));
}

// Each of `values` has one for each row of the sample.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_means(const Rcpp::List& sample, const std::vector<std::vector<double>>& values) {
  const MeanEstimator estimator(read_design(sample, values.at(0).size()));
  std::vector<MeanEstimate> found;
  found.reserve(values.size());
  for (const Numbers& own : values) found.push_back(estimator.estimate(own));
  return List::create(Named("spread") = collect(found, &MeanEstimate::spread),
                      Named("variance") = collect(found, &MeanEstimate::variance),
                      Named("freedom") = collect(found, &MeanEstimate::freedom));
}

// `in_code` has a row for each code and a column for each event. An empty sample gives NULL.
// [[Rcpp::export(rng = false)]]
SEXP core_event_shares(const Rcpp::List& sample, const std::vector<double>& codes,
                       const Rcpp::NumericMatrix& in_code) {
  if (codes.empty()) return R_NilValue;
  Series events;
  for (int k = 0; k < in_code.ncol(); ++k) {
    events.emplace_back(in_code.column(k).begin(), in_code.column(k).end());
  }
  const EventShares found =
      event_shares(as_indices(codes), events, read_design(sample, codes.size()));
  return List::create(Named("share") = found.share, Named("size") = found.size,
                      Named("inflation") = found.inflation, Named("freedom") = found.freedom,
                      Named("level_freedom") = found.level_freedom);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_log_ratios(const std::vector<double>& cases,
                                    const std::vector<double>& weights, double least,
                                    const std::vector<double>& at) {
  return log_likelihood_ratios(cases, weights, least, at);
}
