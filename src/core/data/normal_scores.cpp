#include "core/data/normal_scores.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace tlnp {
namespace {

double p_value_of(double at_least, double total, double size) {
  const double own = total / size;
  return (at_least + own) / (total + own);
}

}  // namespace

void NormalScores::accumulate() {
  if (rows_.empty()) throw std::invalid_argument("There is no normal row to compare with.");
  const auto lower = [](const Entry& a, const Entry& b) { return a.score < b.score; };
  if (!std::is_sorted(rows_.begin(), rows_.end(), lower)) {
    std::sort(rows_.begin(), rows_.end(), lower);
  }
  for (size_t i = rows_.size() - 1; i > 0; --i) rows_[i - 1].weight += rows_[i].weight;
}

double NormalScores::weight_from(std::vector<Entry>::const_iterator row) const {
  return row == rows_.end() ? 0 : row->weight;
}

double NormalScores::weight_at_least(double score) const {
  return weight_from(std::partition_point(rows_.begin(), rows_.end(),
                                          [&](const Entry& row) { return row.score < score; }));
}

double NormalScores::weight_above(double score) const {
  return weight_from(std::partition_point(rows_.begin(), rows_.end(),
                                          [&](const Entry& row) { return row.score <= score; }));
}

NormalScores::Cut NormalScores::cut(double alpha) const {
  const double rounding = 1e-12 * rows_.front().weight;
  const double allowed = alpha * rows_.front().weight;
  const auto first_flagged =
      std::partition_point(rows_.begin() + 1, rows_.end(),
                           [&](const Entry& row) { return row.weight > allowed + rounding; });
  const double score = (first_flagged - 1)->score;
  const double above = weight_above(score);
  return {score, std::max(0.0, allowed - above) / (weight_at_least(score) - above)};
}

double NormalScores::p_value(double score, double size) const {
  return p_value_of(weight_at_least(score), rows_.front().weight, size);
}

std::vector<double> few_p_values(const std::vector<float>& normal,
                                 const std::vector<double>& weights,
                                 const std::vector<float>& scores) {
  if (scores.empty()) return {};
  std::vector<float> sorted = scores;
  std::sort(sorted.begin(), sorted.end());
  // A search without branches: its outcome cannot be predicted.
  const auto reached = [&](float score) {
    size_t low = 0;
    for (size_t length = sorted.size(); length > 1; length -= length / 2) {
      low += (length / 2) * static_cast<size_t>(sorted[low + length / 2] <= score);
    }
    return low + static_cast<size_t>(sorted[low] <= score);
  };
  std::vector<double> at_least(sorted.size() + 1);
  for (size_t row = 0; row < normal.size(); ++row) at_least[reached(normal[row])] += weights[row];
  std::partial_sum(at_least.rbegin(), at_least.rend(), at_least.rbegin());
  std::vector<double> p_values;
  p_values.reserve(scores.size());
  for (const float score : scores) {
    p_values.push_back(
        p_value_of(at_least[reached(score)], at_least[0], static_cast<double>(normal.size())));
  }
  return p_values;
}

}  // namespace tlnp
