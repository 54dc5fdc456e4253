// Programs: from R's list of steps to the core's, and back from a trained model.

#include "bindings.h"
#include "core/program/program.h"

using Rcpp::List;
using Rcpp::Named;
using namespace tlnp;
using namespace tlnp::bindings;

namespace {

using Names = std::vector<std::string>;

// The sum of several trainings of a model in R or LibTorch. It is started for each run, so that no
// process outlives one.
Operation host_models(const List& model, const Fields& arrays, const std::vector<size_t>& widths) {
  const auto& trainings = arrays.get<Series>("parameters");
  require(widths.size() == 1 && widths[0] >= std::max<size_t>(count_field(model, "width"), 1));
  const auto run = [model, trainings, weights = arrays.sized("weights", trainings.size())](
                       const Block& block, Value& result) {
    const std::unique_ptr<Model> started = read_model(model, block.context);
    std::vector<float> scores(block.tiles(0).rows());
    for (size_t i = 0; i < weights.size(); ++i) {
      require(started->needs_host() && trainings[i].size() == started->size());
      started->score({trainings[i].begin(), trainings[i].end()}, block.tiles(0), scores.data());
      for (size_t row = 0; row < block.rows; ++row) result.storage[row] += weights[i] * scores[row];
    }
  };
  return {kColumn, run, true};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_load_program(const Rcpp::List& steps, const std::vector<std::string>& inputs,
                       const std::vector<std::string>& outputs) {
  Steps read;
  for (SEXP step : steps) {
    read.push_back({field<std::string>(step, "operation"), field<Names>(step, "inputs"),
                    field<std::string>(step, "output"), read_fields(field<List>(step, "arrays"))});
  }
  const auto host = [&](size_t i, const std::vector<size_t>& widths) -> std::optional<Operation> {
    if (read[i].operation != "model") return std::nullopt;
    return host_models(field<List>(steps[static_cast<R_xlen_t>(i)], "model"), read[i].arrays,
                       widths);
  };
  return Rcpp::XPtr<Program>(new Program(read, inputs, outputs, host));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_run_program(SEXP program, const Rcpp::List& columns, double rows, int outputs,
                            const Rcpp::List& runtime) {
  Context context = read_context(runtime);
  const Table table = read_table(columns, as_count(rows));
  List results(outputs);
  std::vector<double*> arrays;
  for (int k = 0; k < outputs; ++k) {
    Rcpp::NumericVector values(table.rows);
    results[k] = values;
    arrays.push_back(values.begin());
  }
  Rcpp::XPtr<Program>(program)->run(table, context, arrays);
  return results;
}

// [[Rcpp::export(rng = false)]]
bool core_has_function(const std::string& name, int arguments) {
  return arithmetic(name, as_count(arguments)).has_value();
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_model_steps(const Rcpp::List& model, const std::vector<double>& parameters,
                            const std::string& input, const std::string& output) {
  Context context(1, nullptr);
  const std::unique_ptr<Model> family = read_model(model, context);
  require(!family->needs_host() && parameters.size() == family->size());
  List steps;
  for (const Step& step : family->steps({parameters.begin(), parameters.end()}, input, output)) {
    steps.push_back(List::create(Named("operation") = step.operation, Named("inputs") = step.inputs,
                                 Named("output") = step.output,
                                 Named("arrays") = write_fields(step.arrays)));
  }
  return steps;
}

// Whether each column is numeric or logical, with no class or dimensions. R asks this slowly.
// [[Rcpp::export(rng = false)]]
std::vector<bool> core_are_plain_numbers(const Rcpp::List& columns) {
  std::vector<bool> plain;
  for (SEXP x : columns) plain.push_back(Rf_isNumeric(x) && !Rf_isObject(x) && !Rf_isArray(x));
  return plain;
}
