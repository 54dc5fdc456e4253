// Hashes, by which rows and labels are compared without being kept.

#include "bindings.h"
#include "core/data/row_keys.h"

using namespace tlnp;
using namespace tlnp::bindings;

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
