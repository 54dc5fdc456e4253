// Reads and writes the core's types. A saved fit passes through here, so nothing is trusted.

#include <cmath>
#include <cstring>

#include "bindings.h"
#include "core/models/boost/boost.h"
#include "core/models/kernel_machine.h"
#include "core/models/network_model.h"
#include "core/models/torch/torch_model.h"

namespace tlnp::bindings {
namespace {

void require(bool intact) {
  if (!intact) throw std::invalid_argument("The detector is damaged. Fit it again.");
}

TorchSettings read_torch(const Rcpp::List& model) {
  const auto module = field<Rcpp::RawVector>(model, "module");
  const std::vector<size_t> units = as_counts(field<Numbers>(model, "hidden_units"));
  return {field<std::string>(model, "program"), std::string(module.begin(), module.end()),
          {units.begin(), units.end()},         field<std::string>(model, "activation"),
          field<double>(model, "dropout"),      field<std::string>(model, "device")};
}

// The list of model families.
std::unique_ptr<Model> read_family(const Rcpp::List& model, size_t columns, Context& context) {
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

PlateauSettings read_plateau(const Rcpp::List& plateau) {
  if (plateau.size() == 0) return {};
  return {field<double>(plateau, "factor"),    count_field(plateau, "patience"),
          field<double>(plateau, "threshold"), field<bool>(plateau, "relative"),
          count_field(plateau, "cooldown"),    field<double>(plateau, "min_rate"),
          field<double>(plateau, "min_change")};
}

}  // namespace

size_t as_count(double value) {
  require(value >= 0 && value <= INT32_MAX);
  return static_cast<size_t>(value);
}

size_t count_field(const Rcpp::List& list, const char* name) {
  return as_count(field<double>(list, name));
}

std::vector<size_t> as_counts(const Numbers& values) {
  std::vector<size_t> counts(values.size());
  std::transform(values.begin(), values.end(), counts.begin(), as_count);
  return counts;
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

Encoder read_encoder(const Rcpp::List& encoder) {
  const std::vector<size_t> levels = as_counts(field<Numbers>(encoder, "levels"));
  const auto per_column = [&](const char* name) {
    Numbers values = field<Numbers>(encoder, name);
    require(values.size() == levels.size());
    return values;
  };
  const Numbers scaled = per_column("scaled");
  const Numbers flags = per_column("flags_missing");
  const Numbers medians = per_column("median");
  const Numbers spreads = per_column("spread");
  const Numbers means = per_column("mean");
  const Numbers deviations = per_column("deviation");
  const std::vector<size_t> knot_counts = as_counts(per_column("knot_count"));
  const auto knots = field<Numbers>(encoder, "knots");
  const auto scores = field<Numbers>(encoder, "knot_scores");

  Encoder result;
  size_t first = 0;
  for (size_t j = 0; j < levels.size(); ++j) {
    const size_t end = first + knot_counts[j];
    require(end > first && end <= knots.size() && end <= scores.size());
    const Scale scale{medians[j],
                      spreads[j],
                      means[j],
                      deviations[j],
                      {knots.data() + first, knots.data() + end},
                      {scores.data() + first, scores.data() + end}};
    result.rules.push_back({levels[j], scaled[j] != 0, flags[j] != 0, scale});
    first = end;
  }
  return result;
}

Scaling read_scaling(const Rcpp::List& model) {
  return choice_field<Scaling>(model, "scaling", {"robust", "rank", "standard", "none"});
}

ScaledModel read_model(const Rcpp::List& model, size_t columns, Context& context) {
  // A tile holds its columns one after another, so a model can stop short of the last.
  const size_t unread = model.containsElementNamed("unread") ? count_field(model, "unread") : 0;
  require(unread < columns);
  return {read_family(model, columns - unread, context), read_scaling(model)};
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

Rcpp::List write_ensemble(const Ensemble& ensemble) {
  Numbers models;
  Numbers weights;
  Rcpp::List parameters(ensemble.members.size());
  for (const Member& member : ensemble.members) {
    Rcpp::RawVector bytes(member.parameters.size() * sizeof(float));
    std::memcpy(bytes.begin(), member.parameters.data(), bytes.size());
    parameters[static_cast<R_xlen_t>(models.size())] = bytes;
    models.push_back(static_cast<double>(member.model + 1));
    weights.push_back(member.weight);
  }
  return Rcpp::List::create(Rcpp::Named("model") = models, Rcpp::Named("weight") = weights,
                            Rcpp::Named("parameters") = parameters,
                            Rcpp::Named("intercept") = ensemble.intercept);
}

Ensemble read_ensemble(const Rcpp::List& ensemble) {
  const std::vector<size_t> models = as_counts(field<Numbers>(ensemble, "model"));
  const auto weights = field<Numbers>(ensemble, "weight");
  const auto parameters = field<Rcpp::List>(ensemble, "parameters");
  require(models.size() == weights.size() &&
          models.size() == static_cast<size_t>(parameters.size()));
  Ensemble result{{}, field<double>(ensemble, "intercept")};
  for (size_t m = 0; m < models.size(); ++m) {
    const Rcpp::RawVector bytes = parameters[static_cast<R_xlen_t>(m)];
    Parameters values(bytes.size() / sizeof(float));
    require(!values.empty());
    std::memcpy(values.data(), bytes.begin(), values.size() * sizeof(float));
    result.members.push_back({models[m] - 1, weights[m], std::move(values)});
  }
  return result;
}

}  // namespace tlnp::bindings
