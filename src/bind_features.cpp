// What is learned of the predictors before any model: their scales, rates and differences.

#include "bindings.h"
#include "core/data/differences.h"
#include "core/data/disguise.h"
#include "core/data/giveaways.h"
#include "core/data/label_rates.h"

using Rcpp::List;
using Rcpp::Named;
using namespace tlnp;
using namespace tlnp::bindings;

// [[Rcpp::export(rng = false)]]
Rcpp::List core_learn_scales(const Rcpp::List& columns, const std::vector<double>& holders,
                             double target_rows, const Rcpp::List& runtime) {
  const Table table = read_table(columns, holders.size());
  std::vector<Scale> scales(table.columns.size());
  read_context(runtime).run(scales.size(), [&](size_t j) {
    scales[j] =
        learn_scale(table.columns[j], holders.data(), table.rows, static_cast<size_t>(target_rows));
  });
  Series knots;
  Series knot_scores;
  for (const Scale& scale : scales) {
    knots.push_back(scale.knots);
    knot_scores.push_back(scale.knot_scores);
  }
  return List::create(Named("median") = collect(scales, &Scale::median),
                      Named("spread") = collect(scales, &Scale::spread),
                      Named("mean") = collect(scales, &Scale::mean),
                      Named("deviation") = collect(scales, &Scale::deviation),
                      Named("knots") = knots, Named("knot_scores") = knot_scores);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_label_rates(const Rcpp::NumericVector& label, double labels,
                            const Rcpp::List& training, double folds, double most_common) {
  const std::vector<Row> rows = read_rows(training);
  require(static_cast<size_t>(label.size()) == rows.size());
  const LabelRates learned = learn_label_rates(label.begin(), as_count(labels), rows,
                                               as_count(folds), as_count(most_common));
  List rates;
  for (const LabelRate& rate : learned.rates) {
    rates[rate.from_sources ? "source rate" : "target rate"] =
        List::create(Named("values") = rate.values, Named("held_out") = rate.held_out);
  }
  return List::create(Named("levels") = learned.levels, Named("rates") = rates);
}

// The columns start with their `normal_rows`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_differences(const Rcpp::List& columns, double rows, double normal_rows) {
  Table table = read_table(columns, as_count(rows));
  table.rows = std::min(table.rows, as_count(normal_rows));
  const std::vector<Difference> found = find_differences(table);
  return List::create(
      Named("first") = collect(found, [](const Difference& pair) { return pair.first + 1; }),
      Named("second") = collect(found, [](const Difference& pair) { return pair.second + 1; }),
      Named("slope") = collect(found, &Difference::slope));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_disguise(std::vector<double> quantiles, const std::vector<double>& values,
                                  const std::vector<double>& holders) {
  require(values.size() == holders.size());
  disguise({values.data(), holders.data(), values.size(), 1}, quantiles);
  return quantiles;
}

// The columns have the target's rows, the normal ones first.
// [[Rcpp::export(rng = false)]]
std::vector<bool> core_giveaways(const Rcpp::List& columns, const std::vector<bool>& is_category,
                                 const std::vector<bool>& abnormal) {
  const Table table = read_table(columns, abnormal.size());
  const auto normal = static_cast<size_t>(std::count(abnormal.begin(), abnormal.end(), false));
  std::vector<bool> found(table.columns.size());
  for (size_t j = 0; j < found.size(); ++j) {
    found[j] = gives_away(table.columns[j], normal, table.rows, is_category.at(j));
  }
  return found;
}
