// The one-class score: its ranges from the training rows, and its curve.

#include "bindings.h"
#include "core/models/one_class.h"

using namespace tlnp;
using namespace tlnp::bindings;

// [[Rcpp::export(rng = false)]]
Rcpp::List core_learn_ranges(const Rcpp::List& columns, const Rcpp::List& training,
                             const std::vector<double>& deviations, double given,
                             const Rcpp::List& runtime) {
  Context context = read_context(runtime);
  const std::vector<Row> rows = read_rows(training);
  const auto [ranges, held_out] =
      learn_ranges(read_table(columns, rows.size()), rows, deviations, as_count(given), context);
  return Rcpp::List::create(Rcpp::Named("ranges") = Rcpp::List::create(
                                Rcpp::Named("center") = collect(ranges, &NormalRange::center),
                                Rcpp::Named("below") = collect(ranges, &NormalRange::below),
                                Rcpp::Named("above") = collect(ranges, &NormalRange::above),
                                Rcpp::Named("lowest") = collect(ranges, &NormalRange::lowest),
                                Rcpp::Named("highest") = collect(ranges, &NormalRange::highest)),
                            Rcpp::Named("sum") = held_out.sum, Rcpp::Named("far") = held_out.far);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_one_class_heights(std::vector<double> sum, const std::vector<double>& far,
                                           const Rcpp::List& one_class) {
  const OneClass curve(read_fields(one_class));
  for (size_t row = 0; row < sum.size(); ++row) sum[row] = curve.height(sum[row], far.at(row));
  return sum;
}
