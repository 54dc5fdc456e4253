// What shows whether rows depend on each other.

#include <algorithm>
#include <numeric>

#include "bindings.h"
#include "core/data/memory.h"
#include "core/data/row_order.h"

using namespace tlnp;
using namespace tlnp::bindings;

namespace {

Ranks read_ranks(const Rcpp::NumericMatrix& ranks) {
  return {ranks.begin(), static_cast<size_t>(ranks.nrow()), static_cast<size_t>(ranks.ncol())};
}

std::vector<size_t> read_order(const std::vector<double>& order, const Rcpp::NumericMatrix& ranks) {
  std::vector<size_t> rows = as_indices(order);
  for (const size_t row : rows) require(row < read_ranks(ranks).rows);
  return rows;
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
      Rcpp::Named("repeated") = collect(found, &OrderedColumn::repeated));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_likeness_in_order(const Rcpp::NumericMatrix& ranks,
                                  const std::vector<double>& order, double scale, double far) {
  return write_likeness(likeness_in_order(read_ranks(ranks), read_order(order, ranks),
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

// [[Rcpp::export(rng = false)]]
std::vector<bool> core_sort_keys(const Rcpp::NumericMatrix& ranks) {
  std::vector<size_t> order(ranks.nrow());
  std::iota(order.begin(), order.end(), 0);
  return sort_keys(read_ranks(ranks), order);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_memory(const Rcpp::List& ranked, const std::vector<double>& order, bool by_file) {
  const auto ranks = field<Rcpp::NumericMatrix>(ranked, "ranks");
  const Memory memory = find_memory(read_ranks(ranks), read_order(order, ranks),
                                    field<std::vector<bool>>(ranked, "sorted"), by_file);
  return Rcpp::List::create(Rcpp::Named("likeness") = memory.likeness,
                            Rcpp::Named("memory") = memory.rows);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_cut_blocks(const std::vector<double>& gaps, double length) {
  return cut_blocks(gaps, length);
}

// [[Rcpp::export(rng = false)]]
SEXP core_memories(const Rcpp::NumericMatrix& ranks, const std::vector<double>& blocks) {
  const double memories = memories_spanned(read_ranks(ranks), blocks);
  return std::isnan(memories) ? R_NilValue : Rcpp::wrap(memories);
}
