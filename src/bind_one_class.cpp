// The one-class score: its ranges from the training rows, and its scores.

#include "bindings.h"
#include "core/models/one_class.h"

using namespace tlnp;
using namespace tlnp::bindings;

namespace {

OneClass read_one_class(const Rcpp::List& list) {
  OneClass one_class{{},
                     field<Numbers>(list, "knots"),
                     field<Numbers>(list, "heights"),
                     field<double>(list, "last_slope")};
  if (one_class.knots.empty() || one_class.knots.size() != one_class.heights.size()) {
    throw std::invalid_argument("Each knot needs a height.");
  }
  const auto ranges = field<Rcpp::List>(list, "ranges");
  const auto center = field<Numbers>(ranges, "center");
  const auto below = field<Numbers>(ranges, "below");
  const auto above = field<Numbers>(ranges, "above");
  const auto lowest = field<Numbers>(ranges, "lowest");
  const auto highest = field<Numbers>(ranges, "highest");
  for (size_t j = 0; j < center.size(); ++j) {
    one_class.ranges.push_back({center[j], below.at(j), above.at(j), lowest.at(j), highest.at(j)});
  }
  return one_class;
}

}  // namespace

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
  const OneClass curve = read_one_class(one_class);
  for (size_t row = 0; row < sum.size(); ++row) sum[row] = curve.height(sum[row], far.at(row));
  return sum;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_one_class(const Rcpp::List& columns, double rows,
                                   const Rcpp::List& one_class, const Rcpp::List& runtime) {
  Context context = read_context(runtime);
  const Table table = read_table(columns, as_count(rows));
  Rcpp::NumericVector scores(table.rows);
  read_one_class(one_class).score(table, context, scores.begin());
  return scores;
}
