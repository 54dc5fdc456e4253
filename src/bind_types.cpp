// Reads and writes the core's types. A saved fit passes through here, so nothing is trusted.

#include <cmath>

#include "bindings.h"
#include "core/models/boost/boost.h"
#include "core/models/kernel_machine.h"
#include "core/models/network_model.h"
#include "core/models/torch/torch_model.h"

namespace tlnp::bindings {
namespace {

TorchSettings read_torch(const Rcpp::List& model) {
  const auto module = field<Rcpp::RawVector>(model, "module");
  const std::vector<size_t> units = as_counts(field<Numbers>(model, "hidden_units"));
  return {field<std::string>(model, "program"), std::string(module.begin(), module.end()),
          {units.begin(), units.end()},         field<std::string>(model, "activation"),
          field<double>(model, "dropout"),      field<std::string>(model, "device")};
}

PlateauSettings read_plateau(const Rcpp::List& plateau) {
  if (plateau.size() == 0) return {};
  return {field<double>(plateau, "factor"),    count_field(plateau, "patience"),
          field<double>(plateau, "threshold"), field<bool>(plateau, "relative"),
          count_field(plateau, "cooldown"),    field<double>(plateau, "min_rate"),
          field<double>(plateau, "min_change")};
}

}  // namespace

size_t count_field(const Rcpp::List& list, const char* name) {
  return as_count(field<double>(list, name));
}

std::vector<size_t> as_counts(const Numbers& values) {
  std::vector<size_t> counts(values.size());
  std::transform(values.begin(), values.end(), counts.begin(), as_count);
  return counts;
}

std::vector<size_t> as_indices(const Numbers& positions) {
  return as_counts(collect(positions, [](double position) { return position - 1; }));
}

Numbers as_positions(const std::vector<size_t>& indices) {
  return collect(indices, [](size_t index) { return index + 1; });
}

Context read_context(const Rcpp::List& runtime) {
  const auto progress = field<Rcpp::RObject>(runtime, "progress");
  return {count_field(runtime, "threads"), [progress](size_t done, size_t total) {
            Rcpp::checkUserInterrupt();
            if (progress.isNULL()) return;
            const Rcpp::Function report(progress);
            report(static_cast<double>(done), static_cast<double>(total));
          }};
}

Table read_table(const Rcpp::List& columns, size_t rows) {
  Table table{{}, rows};
  for (SEXP column : columns) {
    require(TYPEOF(column) == REALSXP && static_cast<size_t>(XLENGTH(column)) == rows);
    table.columns.push_back(REAL(column));
  }
  return table;
}

std::vector<Row> read_rows(const Rcpp::List& rows) {
  const std::vector<size_t> domains = as_counts(field<Numbers>(rows, "domain"));
  const std::vector<size_t> folds = as_counts(field<Numbers>(rows, "fold"));
  const auto abnormal = field<Numbers>(rows, "abnormal");
  const auto weights = field<Numbers>(rows, "weight");
  std::vector<Row> result;
  result.reserve(domains.size());
  for (size_t i = 0; i < domains.size(); ++i) {
    result.push_back({domains[i], abnormal.at(i) != 0, weights.at(i), folds.at(i)});
  }
  return result;
}

Fields read_fields(const Rcpp::List& list) {
  Fields fields;
  if (list.size() == 0) return fields;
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

Rcpp::List write_fields(const Fields& fields) {
  Rcpp::List list;
  for (const auto& entry : fields.values) {
    std::visit([&](const auto& value) { list[entry.first] = value; }, entry.second);
  }
  return list;
}

// The list of model families.
std::unique_ptr<Model> read_model(const Rcpp::List& model, Context& context) {
  const size_t columns = count_field(model, "width");
  const auto family = field<std::string>(model, "family");
  if (family == "linear") return linear_model(columns);
  if (family == "quadratic") return quadratic_model(columns);
  if (family == "mlp") return mlp_model(columns, as_counts(field<Numbers>(model, "hidden_units")));
  if (family == "kernel") {
    return kernel_model(columns, count_field(model, "landmarks"),
                        field<double>(model, "bandwidth"));
  }
  if (family == "boost") {
    const bool greedy = std::isinf(field<double>(model, "splits"));
    return boost_model(columns,
                       {count_field(model, "trees"), count_field(model, "depth"),
                        greedy ? kAllSplits : count_field(model, "splits"),
                        field<double>(model, "learning_rate"), count_field(model, "sample_rows")});
  }
  if (family == "torch") return torch_model(columns, read_torch(model), context);
  require(family == "custom");
  return host_model(columns, field<Rcpp::Function>(model, "train"),
                    field<Rcpp::Function>(model, "score"));
}

std::unique_ptr<Loss> read_loss(const Rcpp::List& loss) {
  if (field<std::string>(loss, "name") == "custom") {
    return host_loss(field<Rcpp::Function>(loss, "terms"));
  }
  return std::make_unique<BuiltInLoss>(
      choice_field<LossKind>(loss, "name", {"exponential", "logistic", "hinge"}),
      field<float>(loss, "clip"));
}

TrainingSettings read_training(const Rcpp::List& training) {
  const OptimizerSettings optimizer{
      choice_field<OptimizerKind>(training, "optimizer", {"sgd", "adam", "rmsprop"}),
      field<double>(training, "learning_rate"), field<double>(training, "first_decay"),
      field<double>(training, "second_decay")};
  const ScheduleSettings schedule{field<Numbers>(training, "multipliers"),
                                  read_plateau(field<Rcpp::List>(training, "plateau"))};
  const DescentSettings descent{count_field(training, "epochs"),
                                count_field(training, "steps_per_epoch"),
                                count_field(training, "batch_size"),
                                field<double>(training, "validation"),
                                count_field(training, "patience"),
                                field<double>(training, "min_improvement"),
                                field<double>(training, "max_grad_norm"),
                                optimizer,
                                schedule};
  return {{field<double>(training, "ridge"), field<double>(training, "lasso")},
          field<bool>(training, "newton"),
          field<double>(training, "tolerance"),
          descent};
}

}  // namespace tlnp::bindings
