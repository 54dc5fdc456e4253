// R's row-wise functions on doubles. A logical value is 0 or 1, and a gap is NaN.

#include <cmath>

#include "core/program/operations.h"

namespace tlnp {
namespace {

template <size_t... Arguments, typename Function>
Operation by_row(Function function) {
  return {kColumn, [function](const Block& block, Value& result) {
            const double* columns[] = {block.inputs[Arguments]->column...};
            for (size_t row = 0; row < block.rows; ++row) {
              result.storage[row] = function(columns[Arguments][row]...);
            }
          }};
}

template <typename Function>
Operation unless_missing(Function function) {
  return by_row<0, 1>([function](double a, double b) {
    return std::isnan(a) || std::isnan(b) ? NAN : static_cast<double>(function(a, b));
  });
}

double negation(double x) { return std::isnan(x) ? NAN : static_cast<double>(x == 0); }

double both(double a, double b) {
  if (a == 0 || b == 0) return 0;
  return std::isnan(a) || std::isnan(b) ? NAN : 1;
}

double power(double base, double exponent) {
  if (base == 1 || exponent == 0) return 1;
  return exponent == 2 ? base * base : std::pow(base, exponent);
}

double choose_by(double test, double yes, double no) {
  if (std::isnan(test)) return NAN;
  return test != 0 ? yes : no;
}

}  // namespace

std::optional<Operation> arithmetic(const std::string& name, size_t arguments) {
  static const std::map<std::pair<std::string, size_t>, Operation> kFunctions = {
      {{"-", 1}, by_row<0>(std::negate<>())},
      {{"abs", 1}, by_row<0>([](double x) { return std::abs(x); })},
      {{"sqrt", 1}, by_row<0>([](double x) { return std::sqrt(x); })},
      {{"exp", 1}, by_row<0>([](double x) { return std::exp(x); })},
      {{"log", 1}, by_row<0>([](double x) { return std::log(x); })},
      {{"log2", 1}, by_row<0>([](double x) { return std::log2(x); })},
      {{"log10", 1}, by_row<0>([](double x) { return std::log10(x); })},
      {{"log1p", 1}, by_row<0>([](double x) { return std::log1p(x); })},
      {{"sin", 1}, by_row<0>([](double x) { return std::sin(x); })},
      {{"cos", 1}, by_row<0>([](double x) { return std::cos(x); })},
      {{"floor", 1}, by_row<0>([](double x) { return std::floor(x); })},
      {{"ceiling", 1}, by_row<0>([](double x) { return std::ceil(x); })},
      {{"is.na", 1}, by_row<0>([](double x) { return static_cast<double>(std::isnan(x)); })},
      {{"!", 1}, by_row<0>(negation)},
      {{"+", 2}, by_row<0, 1>(std::plus<>())},
      {{"-", 2}, by_row<0, 1>(std::minus<>())},
      {{"*", 2}, by_row<0, 1>(std::multiplies<>())},
      {{"/", 2}, by_row<0, 1>(std::divides<>())},
      {{"^", 2}, by_row<0, 1>(power)},
      {{"pmin", 2}, unless_missing([](double a, double b) { return std::min(a, b); })},
      {{"pmax", 2}, unless_missing([](double a, double b) { return std::max(a, b); })},
      {{"<", 2}, unless_missing(std::less<>())},
      {{"<=", 2}, unless_missing(std::less_equal<>())},
      {{">", 2}, unless_missing(std::greater<>())},
      {{">=", 2}, unless_missing(std::greater_equal<>())},
      {{"==", 2}, unless_missing(std::equal_to<>())},
      {{"!=", 2}, unless_missing(std::not_equal_to<>())},
      {{"&", 2}, by_row<0, 1>(both)},
      {{"|", 2},
       by_row<0, 1>([](double a, double b) { return negation(both(negation(a), negation(b))); })},
      {{"ifelse", 3}, by_row<0, 1, 2>(choose_by)}};
  const auto found = kFunctions.find({name, arguments});
  return found == kFunctions.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tlnp
