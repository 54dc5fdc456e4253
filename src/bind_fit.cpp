// From training rows to an ensemble and the record of how it was chosen.

#include "bindings.h"
#include "core/methods/method.h"

using Rcpp::List;
using Rcpp::Named;
using namespace tlnp;
using namespace tlnp::bindings;

namespace {

List write_ensemble(const Ensemble& ensemble) {
  Series parameters;
  for (const Member& member : ensemble.members) {
    parameters.push_back(as_numbers(member.parameters.data(), member.parameters.size()));
  }
  return List::create(
      Named("model") = collect(ensemble.members, [](const Member& m) { return m.model + 1; }),
      Named("weight") = collect(ensemble.members, &Member::weight),
      Named("parameters") = parameters, Named("intercept") = ensemble.intercept);
}

}  // namespace

// Each of the `views` has `columns`, and the `arrays` of the step that encodes them.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit(const Rcpp::List& views, const Rcpp::List& rows, const Rcpp::List& plan,
                    const Rcpp::List& runtime) {
  Context context = read_context(runtime);
  const std::vector<Row> training = read_rows(rows);
  const Groups groups = lay_out_groups(training);
  std::vector<TileMatrix> encoded;
  for (SEXP view : views) {
    const Table table = read_table(field<List>(view, "columns"), training.size());
    encoded.push_back(
        Encoder(read_fields(field<List>(view, "arrays"))).encode_groups(table, groups, context));
  }
  std::vector<ViewedModel> models;
  std::vector<TrainingSettings> settings;
  for (SEXP model : field<List>(plan, "models")) {
    models.push_back({read_model(model, context), count_field(model, "view") - 1});
    require(count_field(model, "width") <= encoded.at(models.back().view).columns());
    settings.push_back(read_training(field<List>(model, "training")));
  }
  const std::unique_ptr<Loss> loss = read_loss(field<List>(plan, "loss"));
  const Workbench bench(std::move(encoded), groups, std::move(models), settings, *loss,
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
