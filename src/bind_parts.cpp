// Single parts of the core, for the tests and benchmarks that check them against oracles.

#include "bindings.h"
#include "core/methods/selection.h"
#include "core/models/network_model.h"

using namespace tlnp;
using namespace tlnp::bindings;

// A network's cost and gradient on normal and abnormal rows, from the given parameters or else its
// initial ones, and what gradient descent makes of them.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_descend(const Rcpp::List& columns, const Rcpp::List& rows,
                        const std::vector<double>& group_weights, const Rcpp::List& encoder,
                        const Rcpp::List& model, const Rcpp::List& loss,
                        const std::vector<double>& parameters, const Rcpp::List& runtime) {
  Context context = read_context(runtime);
  const Groups groups = lay_out_groups(read_rows(rows));
  const std::unique_ptr<Model> family = read_model(model, context);
  const TileMatrix x =
      Encoder(read_fields(encoder))
          .encode_groups(read_table(columns, groups.at(0).rows + groups.at(1).rows), groups,
                         context);
  const std::unique_ptr<Network> network = dynamic_cast<const NetworkModel&>(*family).network();
  const std::unique_ptr<Loss> surrogate = read_loss(loss);
  const TrainingSettings settings = read_training(field<Rcpp::List>(model, "training"));
  const Problem problem = make_problem(groups, group_weights, 1);
  Objective objective(*network, *surrogate, settings.penalty, context);

  Random random(1);
  Parameters start(parameters.begin(), parameters.end());
  if (start.size() != network->size()) start = network->initial(random);
  Parameters gradient;
  const double cost =
      objective.loss_and_gradient(start, weigh_tiles(x.span(), problem.strata), gradient) +
      objective.penalty_cost(start);
  const Fitted fitted = descend(objective, x.span(), problem, start, settings.descent);
  return Rcpp::List::create(
      Rcpp::Named("start") = start, Rcpp::Named("cost") = cost, Rcpp::Named("gradient") = gradient,
      Rcpp::Named("end") = fitted.parameters, Rcpp::Named("curve") = fitted.flat_curve());
}

// The row that steps 2 and 3 choose, of a table with the columns of Errors.
// [[Rcpp::export(rng = false)]]
double core_select(const Rcpp::NumericMatrix& table, double slack) {
  std::vector<Errors> errors;
  errors.reserve(table.nrow());
  for (int i = 0; i < table.nrow(); ++i) {
    errors.push_back({table.at(i, 0), table.at(i, 1), table.at(i, 2), table.at(i, 3) != 0});
  }
  return static_cast<double>(select_candidate(errors, lowest_target_miss(errors) + slack) + 1);
}
