#pragma once

// Translation between R's lists and the core's types. Only the files beside this one include R.

#include <Rcpp/Lightest>
#include <memory>
#include <string>
#include <vector>

#include "core/data/encoder.h"
#include "core/data/fields.h"
#include "core/methods/ensemble.h"
#include "core/training/descent.h"

namespace tlnp::bindings {

template <typename T>
T field(const Rcpp::List& list, const char* name) {
  return Rcpp::as<T>(list[name]);
}

size_t count_field(const Rcpp::List& list, const char* name);
std::vector<size_t> as_counts(const std::vector<double>& values);
// From R's positions, which count from 1, and back.
std::vector<size_t> as_indices(const std::vector<double>& positions);
Numbers as_positions(const std::vector<size_t>& indices);

template <typename Enum>
Enum choice_field(const Rcpp::List& list, const char* name,
                  std::initializer_list<const char*> choices) {
  return choose<Enum>(field<std::string>(list, name), choices);
}

// `runtime` holds `threads`, and `progress`: NULL or a function of tasks done and their total.
Context read_context(const Rcpp::List& runtime);

// A view of a list of double vectors, which must outlive it.
Table read_table(const Rcpp::List& columns, size_t rows);
// From the table of training rows, with `domain`, `abnormal`, `weight` and `fold`.
std::vector<Row> read_rows(const Rcpp::List& rows);

// A list of numbers, lists of numbers and single strings.
Fields read_fields(const Rcpp::List& list);
Rcpp::List write_fields(const Fields& fields);

// A model of `width` encoded columns.
std::unique_ptr<Model> read_model(const Rcpp::List& model, Context& context);
std::unique_ptr<Loss> read_loss(const Rcpp::List& loss);
TrainingSettings read_training(const Rcpp::List& training);

// A model that R's `train(x, y, weights)` and `score(id, x)` stand for.
std::unique_ptr<Model> host_model(size_t columns, const Rcpp::Function& train,
                                  const Rcpp::Function& score);

// A loss from R's `terms(margins)`, which returns the values followed by the derivatives.
std::unique_ptr<Loss> host_loss(const Rcpp::Function& terms);

}  // namespace tlnp::bindings
