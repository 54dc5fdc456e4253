// From training rows to an ensemble and the record of how it was chosen.

#include "bindings.h"
#include "core/methods/method.h"

using Rcpp::List;
using Rcpp::Named;
using namespace tlnp;
using namespace tlnp::bindings;

namespace {

Fields read_fields(const List& list) {
  Fields fields;
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(list.names())) {
    const char* key = name.c_str();
    switch (TYPEOF(field<Rcpp::RObject>(list, key))) {
      case STRSXP:
        fields.values[name] = field<std::string>(list, key);
        break;
      case VECSXP:
        fields.values[name] = field<Series>(list, key);
        break;
      default:
        fields.values[name] = field<Numbers>(list, key);
    }
  }
  return fields;
}

List write_fields(const Fields& fields) {
  List list;
  for (const auto& entry : fields.values) {
    std::visit([&](const auto& value) { list[entry.first] = value; }, entry.second);
  }
  return list;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_learn_scales(const Rcpp::List& columns, double rows, double target_rows,
                             const Rcpp::List& runtime) {
  const Table table = read_table(columns, as_count(rows));
  std::vector<Scale> scales(table.columns.size());
  read_context(runtime).run(scales.size(), [&](size_t j) {
    scales[j] = learn_scale(table.columns[j], table.rows, static_cast<size_t>(target_rows));
  });
  Numbers knots;
  Numbers knot_scores;
  for (const Scale& scale : scales) {
    knots.insert(knots.end(), scale.knots.begin(), scale.knots.end());
    knot_scores.insert(knot_scores.end(), scale.knot_scores.begin(), scale.knot_scores.end());
  }
  return List::create(
      Named("median") = collect(scales, &Scale::median),
      Named("spread") = collect(scales, &Scale::spread),
      Named("mean") = collect(scales, &Scale::mean),
      Named("deviation") = collect(scales, &Scale::deviation),
      Named("knot_count") = collect(scales, [](const Scale& s) { return s.knots.size(); }),
      Named("knots") = knots, Named("knot_scores") = knot_scores);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit(const Rcpp::List& columns, const Rcpp::List& rows, const Rcpp::List& encoder,
                    const Rcpp::List& plan, const Rcpp::List& runtime) {
  Context context = read_context(runtime);
  const std::vector<Row> training = read_rows(rows);
  const Table table = read_table(columns, training.size());
  const Encoder rules = read_encoder(encoder);
  std::vector<ScaledModel> models;
  std::vector<TrainingSettings> settings;
  for (SEXP model : field<List>(plan, "models")) {
    models.push_back(read_model(model, rules.width(), context));
    settings.push_back(read_training(field<List>(model, "training")));
  }
  const std::unique_ptr<Loss> loss = read_loss(field<List>(plan, "loss"));
  const Workbench bench(table, rules, lay_out_groups(training), std::move(models), settings, *loss,
                        count_field(plan, "seed"), context);
  const Result result = find_method(field<std::string>(plan, "core"))(
      bench, read_fields(field<List>(plan, "settings")));
  return List::create(Named("ensemble") = write_ensemble(result.ensemble),
                      Named("held_out") = List::create(Named("normal") = result.held_out.normal,
                                                       Named("abnormal") = result.held_out.abnormal,
                                                       Named("p_values") = result.held_out.p_values,
                                                       Named("center") = result.held_out.center,
                                                       Named("spread") = result.held_out.spread),
                      Named("record") = write_fields(result.record));
}
