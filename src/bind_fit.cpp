// From training rows to an ensemble and the record of how it was chosen.

#include "bindings.h"
#include "core/methods/blend.h"
#include "core/methods/constrained.h"
#include "core/methods/paper.h"

using Rcpp::List;
using Rcpp::Named;
using namespace tlnp;
using namespace tlnp::bindings;

namespace {

using Doubles = std::vector<double>;

template <typename Items, typename Get>
Doubles collect(const Items& items, Get get) {
  Doubles values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(static_cast<double>(std::invoke(get, item)));
  return values;
}

template <typename Items, typename Get>
List collect_list(const Items& items, Get get) {
  List values(items.size());
  for (R_xlen_t i = 0; i < values.size(); ++i) values[i] = get(items[i]);
  return values;
}

std::vector<Candidate> read_candidates(const List& table) {
  const std::vector<size_t> models = as_counts(field<Doubles>(table, "model"));
  const std::vector<size_t> sources = as_counts(field<Doubles>(table, "source"));
  const auto scales = field<Doubles>(table, "penalty_scale");
  const auto priors = field<Doubles>(table, "prior");
  const auto weights = field<std::vector<Doubles>>(table, "weights");
  std::vector<Candidate> candidates;
  for (size_t c = 0; c < models.size(); ++c) {
    candidates.push_back({models[c] - 1, weights.at(c), scales.at(c), sources.at(c), priors.at(c)});
  }
  return candidates;
}

TunerSettings read_tuner(const List& plan) {
  const auto band = field<Doubles>(plan, "band");
  return {field<double>(plan, "alpha"),
          band.at(0),
          band.at(1),
          choice_field<Search>(plan, "search", {"shift", "bisection", "increment"}),
          field<double>(plan, "lambda_limit"),
          count_field(plan, "max_tries"),
          field<double>(plan, "increment"),
          field<bool>(plan, "sums")};
}

List write_held_out(const Blend& blended) {
  return List::create(
      Named("p_values") = blended.held_out.p_values, Named("abnormal") = blended.held_out.scores,
      Named("normal") = blended.held_out_normal,
      Named("by_source") = collect_list(blended.by_source, [](const HeldOutScores& scores) {
        return Rcpp::wrap(scores.p_values);
      }));
}

List write_trials(const std::vector<Trial>& trials) {
  return List::create(
      Named("model") = collect(trials, [](const Trial& t) { return t.point.model + 1; }),
      Named("lambda_target") =
          collect(trials, [](const Trial& t) { return t.point.lambda_target; }),
      Named("lambda_source") =
          collect(trials, [](const Trial& t) { return t.point.lambda_source; }),
      Named("lambda_normal") = collect(trials, &Trial::lambda_normal),
      Named("type1") = collect(trials, &Trial::type1),
      Named("type2_target") = collect(trials, &Trial::target_miss),
      Named("type2_source") = collect(trials, &Trial::source_miss),
      Named("admissible") = collect(trials, &Trial::admissible),
      Named("converged") = collect(trials, &Trial::converged),
      Named("curve") =
          collect_list(trials, [](const Trial& t) { return write_curve(t.fitted.curve); }));
}

List write_fit(const Ensemble& ensemble, const Blend& held_out, const List& record) {
  return List::create(Named("ensemble") = write_ensemble(ensemble),
                      Named("held_out") = write_held_out(held_out), Named("record") = record);
}

List fit_blend(const Workbench& bench, const List& plan) {
  const Blend blended = blend(bench, read_candidates(field<List>(plan, "candidates")),
                              count_field(plan, "folds"), field<double>(plan, "alpha"));
  return write_fit(blended.ensemble, blended,
                   List::create(Named("error") = blended.errors, Named("weight") = blended.weights,
                                Named("curve") = collect_list(blended.curves, write_curve)));
}

List fit_choice(const Workbench& bench, const List& plan) {
  const auto method = field<std::string>(plan, "method");
  const TunerSettings tuner = read_tuner(plan);
  const Choice choice =
      method == "constrained"
          ? choose_constrained(bench, tuner, field<double>(plan, "target_slack"))
          : choose_as_paper(bench, {method, field<Doubles>(plan, "lambda_source"),
                                    field<double>(plan, "selection_constant"), tuner});
  const Trial& chosen = choice.trials[choice.chosen];
  const Ensemble ensemble{{{chosen.point.model, 1, chosen.fitted.parameters}}, -chosen.cut};
  // Cross-fitting the chosen weights gives the miss rate and the probabilities.
  const Blend held_out = blend(bench, {{chosen.point.model, chosen.weights, choice.penalty_scale}},
                               count_field(plan, "folds"), tuner.alpha);
  return write_fit(
      ensemble, held_out,
      List::create(Named("trials") = write_trials(choice.trials),
                   Named("chosen") = static_cast<double>(choice.chosen + 1),
                   Named("target_bound") = choice.target_bound, Named("weights") = chosen.weights));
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
  Doubles knots;
  Doubles knot_scores;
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
  return field<std::string>(plan, "method") == "blend" ? fit_blend(bench, plan)
                                                       : fit_choice(bench, plan);
}
