// What tells rows apart: hashes, by which they are compared without being kept, and clocks.

#include "bindings.h"
#include "core/data/clock_signs.h"
#include "core/data/copies.h"
#include "core/data/rounded_rows.h"
#include "core/data/row_keys.h"

using namespace tlnp;
using namespace tlnp::bindings;

namespace {

RowKeys read_keys(const Rcpp::List& hash) {
  return {field<Numbers>(hash, "a"), field<Numbers>(hash, "b"), field<Numbers>(hash, "c"),
          field<Numbers>(hash, "d")};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<double> core_first_copies(const Rcpp::List& hash, const std::vector<bool>& abnormal) {
  return as_positions(first_copies(read_keys(hash), abnormal));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_overlap(const Rcpp::List& hash, const std::vector<bool>& abnormal,
                                 const std::vector<bool>& in_source) {
  return as_positions(overlapping_rows(read_keys(hash), abnormal, in_source));
}

// [[Rcpp::export(rng = false)]]
std::vector<bool> core_telling_rows(const Rcpp::List& hash) {
  return telling_rows(read_keys(hash));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_row_keys(const Rcpp::List& columns, double rows) {
  const RowKeys keys = row_keys(read_table(columns, as_count(rows)));
  return Rcpp::List::create(Rcpp::Named("a") = keys[0], Rcpp::Named("b") = keys[1],
                            Rcpp::Named("c") = keys[2], Rcpp::Named("d") = keys[3]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_text_keys(const Rcpp::CharacterVector& texts) {
  Rcpp::NumericVector keys(texts.size());
  for (R_xlen_t i = 0; i < texts.size(); ++i) {
    SEXP text = STRING_ELT(texts, i);
    keys[i] = text == NA_STRING ? NA_REAL : text_key(CHAR(text));
  }
  return keys;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_unrounded_rows(const Rcpp::List& columns, double rows) {
  return as_positions(unrounded_rows(read_table(columns, as_count(rows))));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_clock_signs(const Rcpp::List& columns, double rows) {
  const Table table = read_table(columns, as_count(rows));
  std::vector<ClockSigns> signs;
  signs.reserve(table.columns.size());
  for (const double* values : table.columns) signs.push_back(clock_signs(values, table.rows));
  return Rcpp::List::create(Rcpp::Named("one_way") = collect(signs, &ClockSigns::one_way),
                            Rcpp::Named("even") = collect(signs, &ClockSigns::even),
                            Rcpp::Named("dated") = collect(signs, &ClockSigns::dated));
}
