#pragma once

#include <cstddef>
#include <vector>

namespace tlnp {

// The weighted distribution of some scores. Every cut, share and p-value comes from here.
class NormalScores {
 public:
  // Flagging the scores above `score`, and the share `tied` of those at it, flags exactly alpha.
  struct Cut {
    double score, tied;
  };

  // There must be a score, and a positive weight for each.
  template <typename Scores, typename Weights>
  NormalScores(const Scores& scores, const Weights& weights) : rows_(scores.size()) {
    auto weight = weights.begin();
    auto row = rows_.begin();
    for (const double score : scores) *row++ = {score, *weight++};
    accumulate();
  }

  // At the lowest score that has at most the share alpha above it.
  Cut cut(double alpha) const;

  // The share that scores at least as high, counting the new row as one more beside the `size`
  // rows that these are worth.
  double p_value(double score, double size) const;

  double share_above(double score) const { return weight_above(score) / rows_.front().weight; }
  double share_at(double score) const {
    return (weight_at_least(score) - weight_above(score)) / rows_.front().weight;
  }

 private:
  struct Entry {
    double score, weight;  // After accumulate(), the weight of this row and all later ones.
  };

  void accumulate();
  double weight_from(std::vector<Entry>::const_iterator row) const;
  double weight_at_least(double score) const;
  double weight_above(double score) const;

  std::vector<Entry> rows_;
};

// What NormalScores::p_value() gives for each of a few `scores`, without sorting the many rows.
std::vector<double> few_p_values(const std::vector<float>& normal,
                                 const std::vector<double>& weights,
                                 const std::vector<float>& scores);

}  // namespace tlnp
