// What shows whether rows depend on each other.

#include <algorithm>

#include "bindings.h"
#include "core/data/likeness.h"
#include "core/data/row_order.h"

using namespace tlnp;
using namespace tlnp::bindings;

namespace {

Ranks read_ranks(const Rcpp::NumericMatrix& ranks) {
  return {ranks.begin(), static_cast<size_t>(ranks.nrow()), static_cast<size_t>(ranks.ncol())};
}

Rcpp::List write_likeness(const std::vector<Likeness>& found) {
  return Rcpp::List::create(Rcpp::Named("gain") = collect(found, &Likeness::gain),
                            Rcpp::Named("error") = collect(found, &Likeness::error),
                            Rcpp::Named("apart") = collect(found, &Likeness::apart));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_ranks(const Rcpp::List& columns, double rows, const Rcpp::List& runtime) {
  const Table table = read_table(columns, as_count(rows));
  Rcpp::NumericMatrix ranks(static_cast<int>(table.rows), static_cast<int>(table.columns.size()));
  double* first = ranks.begin();
  std::vector<OrderedColumn> found(table.columns.size());
  read_context(runtime).run(found.size(), [&](size_t j) {
    found[j] = standardise_ranks(table.columns[j], table.rows, first + j * table.rows);
  });
  return Rcpp::List::create(
      Rcpp::Named("ranks") = ranks,
      Rcpp::Named("informative") = collect(found, &OrderedColumn::informative),
      Rcpp::Named("spread") = collect(found, &OrderedColumn::spread),
      Rcpp::Named("repeated") = collect(found, &OrderedColumn::repeated),
      Rcpp::Named("rises") = collect(found, &OrderedColumn::rises),
      Rcpp::Named("falls") = collect(found, &OrderedColumn::falls));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_likeness_in_order(const Rcpp::NumericMatrix& ranks,
                                  const std::vector<double>& order, double scale, double far) {
  std::vector<size_t> rows = as_counts(order);
  for (size_t& row : rows) {
    if (--row >= read_ranks(ranks).rows) throw std::invalid_argument("A row is out of range.");
  }
  return write_likeness(likeness_in_order(read_ranks(ranks), rows,
                                          std::max<size_t>(as_count(scale), 1), as_count(far)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_likeness_by_keys(const Rcpp::NumericMatrix& ranks, const Rcpp::List& keys,
                                 const Rcpp::List& runtime) {
  const Ranks view = read_ranks(ranks);
  const Table table = read_table(keys, view.rows);
  std::vector<std::vector<Likeness>> found(table.columns.size());
  read_context(runtime).run(found.size(),
                            [&](size_t j) { found[j] = likeness_by_key(view, table.columns[j]); });
  Rcpp::List by_key(found.size());
  std::transform(found.begin(), found.end(), by_key.begin(), write_likeness);
  return by_key;
}
