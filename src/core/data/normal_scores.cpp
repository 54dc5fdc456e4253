#include "core/data/normal_scores.h"

#include <algorithm>
#include <stdexcept>

namespace tlnp {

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
  const double weight = rows_.front().weight / size;
  return (weight_at_least(score) + weight) / (rows_.front().weight + weight);
}

}  // namespace tlnp
