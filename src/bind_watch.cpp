// The monitor's tests.

#include "bindings.h"
#include "core/watch/watch.h"

using namespace tlnp;
using namespace tlnp::bindings;

namespace {

Stream read_stream(const Rcpp::List& list) {
  return {as_counts(field<Numbers>(list, "starts")), as_counts(field<Numbers>(list, "period_ends")),
          field<Numbers>(list, "weights"),           as_counts(field<Numbers>(list, "units")),
          field<double>(list, "unit_rows"),          field<double>(list, "horizon"),
          field<bool>(list, "independent")};
}

Watch read_watch(const Rcpp::List& list, size_t rows, const Numbers& prevalence) {
  SEXP codes = list["codes"];
  if (TYPEOF(codes) != RAWSXP || static_cast<size_t>(XLENGTH(codes)) != rows) {
    throw std::invalid_argument("Each row needs a code.");
  }
  Watch watch{RAW(codes),
              {},
              prevalence.at(0),
              prevalence.at(1),
              field<double>(list, "earlier_part"),
              field<double>(list, "slack")};
  const auto in_code = field<Rcpp::NumericMatrix>(list, "in_code");
  const auto table = field<Rcpp::List>(list, "events");
  for (int event = 0; event < in_code.ncol(); ++event) {
    const auto at = [&](const char* name) { return field<Numbers>(table, name).at(event); };
    const auto column = in_code.column(event);
    watch.events.push_back({{column.begin(), column.end()},
                            {at("normal"), at("normal_size")},
                            {at("abnormal"), at("abnormal_size")},
                            at("inflation"),
                            at("freedom"),
                            at("rise"),
                            at("fall"),
                            at("is_level") != 0,
                            at("least")});
  }
  return watch;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_watch(const Rcpp::List& stream, const Rcpp::List& watches,
                      const Rcpp::List& runtime) {
  const Stream rows = read_stream(stream);
  const std::vector<Window> windows = plan_windows(rows);
  std::vector<Watch> read;
  for (SEXP watch : watches) {
    read.push_back(read_watch(watch, rows.starts.back(), field<Numbers>(stream, "prevalence")));
  }
  std::vector<Findings> found(read.size());
  Context context = read_context(runtime);
  context.run(read.size(),
              [&](size_t i) { found[i] = watch_stream(rows, windows, read[i], i == 0, context); });
  Rcpp::List results(found.size());
  std::transform(found.begin(), found.end(), results.begin(), [](const Findings& one) {
    return Rcpp::List::create(Rcpp::Named("side") = one.side, Rcpp::Named("share") = one.share,
                              Rcpp::Named("lower") = one.lower, Rcpp::Named("upper") = one.upper);
  });
  return results;
}

// [[Rcpp::export(rng = false)]]
double core_share_difference(double share, double size, double other, double other_size) {
  return share_difference({share, size}, {other, other_size});
}
