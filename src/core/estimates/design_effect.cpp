#include "core/estimates/design_effect.h"

#include <numeric>

namespace tlnp {
namespace {

constexpr double kMostAlike = 0.8;
constexpr double kRareRows = 10;

double sum_of(const Numbers& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double squares_of(const Numbers& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

double variance_of_sum(const Numbers& totals) {
  const auto count = static_cast<double>(totals.size());
  return squares_of(totals) * count / std::max(count - 1, 1.0);
}

// The rows that share both their subject and their block.
std::vector<size_t> cell_ids(const Design& design) {
  std::map<std::pair<size_t, size_t>, size_t> cells;
  std::vector<size_t> ids;
  for (size_t row = 0; row < design.subjects.size(); ++row) {
    const std::pair key(design.subjects[row], design.blocks.at(row));
    ids.push_back(cells.try_emplace(key, cells.size()).first->second);
  }
  return ids;
}

bool is_one_cell(const Design& design) {
  const auto all_same = [](const auto& values) {
    return std::adjacent_find(values.begin(), values.end(), std::not_equal_to<>()) == values.end();
  };
  if (!design.blocks.empty()) return all_same(design.blocks) && all_same(design.subjects);
  return design.units.empty() ? all_same(design.weights) : all_same(design.units);
}

}  // namespace

double kish_size(const Numbers& weights) {
  if (weights.empty()) return 0;
  const double largest = *std::max_element(weights.begin(), weights.end());
  const Numbers scaled = collect(weights, [&](double weight) { return weight / largest; });
  return std::pow(sum_of(scaled), 2) / squares_of(scaled);
}

double neighbour_correlation(const Numbers& totals) {
  if (totals.empty()) return 0;
  const double lagged = std::inner_product(totals.begin() + 1, totals.end(), totals.begin(), 0.0);
  return std::max(lagged / std::max(squares_of(totals), 1e-300), 0.0);
}

MeanEstimator::Way::Way(std::vector<size_t> own, const Numbers& shares) : ids(std::move(own)) {
  if (ids.empty()) {
    ids.resize(shares.size());
    std::iota(ids.begin(), ids.end(), 0);
  }
  require(!ids.empty() && ids.size() == shares.size());
  count = *std::max_element(ids.begin(), ids.end()) + 1;
  require(count > 0 && count <= ids.size());
  freedom = std::max(kish_size(totals(shares)) - 1, 0.5);
}

Numbers MeanEstimator::Way::totals(const Numbers& values) const {
  Numbers sums(count);
  for (size_t row = 0; row < ids.size(); ++row) sums[ids[row]] += values[row];
  return sums;
}

MeanEstimator::MeanEstimator(const Design& design)
    : shares_(collect(design.weights,
                      [total = sum_of(design.weights)](double weight) { return weight / total; })),
      renewal_(design.renewal),
      in_time_(!design.blocks.empty()),
      first_(in_time_ ? design.blocks : design.units, shares_) {
  if (!in_time_ || design.subjects.empty()) return;
  subjects_ = Way(design.subjects, shares_);
  cells_ = Way(cell_ids(design), shares_);
}

MeanEstimate MeanEstimator::estimate(const Numbers& values) const {
  require(values.size() == shares_.size());
  MeanEstimate found{std::inner_product(values.begin(), values.end(), shares_.begin(), 0.0), 0, 0,
                     first_.freedom, 0};
  Numbers residuals(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    residuals[row] = shares_[row] * (values[row] - found.mean);
    found.spread += residuals[row] * (values[row] - found.mean);
  }
  const Numbers totals = first_.totals(residuals);
  // Neighbouring blocks count with half their covariance. Lags beyond that would take the seasons
  // for chance.
  found.alike = in_time_ ? neighbour_correlation(totals) : 0;
  const double own = variance_of_sum(totals) * (1 + found.alike);
  found.variance = own;
  if (subjects_.count == 0) return found;
  const double more = renewal_ * std::max(variance_of_sum(subjects_.totals(residuals)) -
                                              variance_of_sum(cells_.totals(residuals)),
                                          0.0);
  found.variance += more;
  if (found.variance > 0) {
    // Satterthwaite's degrees of freedom.
    found.freedom = std::pow(found.variance, 2) /
                    (own * own / first_.freedom + more * more / subjects_.freedom);
  }
  return found;
}

EventShares event_shares(const std::vector<size_t>& codes, const Series& in_code,
                         const Design& design) {
  EventShares found{{}, Numbers(in_code.size(), 1), kish_size(design.weights), HUGE_VAL, HUGE_VAL};
  Numbers by_code(in_code.at(0).size());
  for (size_t row = 0; row < codes.size(); ++row) by_code.at(codes[row]) += design.weights.at(row);
  for (const Numbers& shows : in_code) {
    const double total = std::inner_product(by_code.begin(), by_code.end(), shows.begin(), 0.0);
    found.share.push_back(std::min(total / sum_of(by_code), 1.0));
  }
  if (is_one_cell(design)) return found;

  const MeanEstimator estimator(design);
  double mean_alike = 0;
  for (size_t k = 0; k < in_code.size(); ++k) {
    // An event of all rows is one of none, whose residuals are free of rounding.
    const double shift = found.share[k] == 1 ? 1 : 0;
    const MeanEstimate estimate =
        estimator.estimate(collect(codes, [&](size_t code) { return in_code[k][code] - shift; }));
    // A stream goes on through many blocks, so their likeness counts at every lag.
    const double alike = std::min(estimate.alike, kMostAlike);
    const double binomial = std::max(found.share[k] * (1 - found.share[k]), 1e-9) / found.size;
    found.inflation[k] = std::max(estimate.variance / (1 - alike) / binomial, 1.0);
    found.freedom = std::min(found.freedom, std::max(estimate.freedom, 1.0));
    mean_alike += alike / static_cast<double>(in_code.size());
  }
  found.level_freedom =
      std::max(std::min(found.freedom * (1 - mean_alike), design.memories / 3), 1.0);

  // An event that these rows all but never show would come in runs like the column's rarest.
  const auto is_rare = [&](size_t k) {
    return std::min(found.share[k], 1 - found.share[k]) * found.size < kRareRows;
  };
  double least = *std::max_element(found.inflation.begin(), found.inflation.end());
  for (size_t k = 0; k < in_code.size(); ++k) {
    if (!is_rare(k)) least = std::min(least, found.inflation[k]);
  }
  for (double& inflation : found.inflation) inflation = std::max(inflation, least);
  return found;
}

}  // namespace tlnp
