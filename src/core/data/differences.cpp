#include "core/data/differences.h"

#include <cmath>
#include <numeric>
#include <optional>

#include "core/eigen.h"

namespace tlnp {
namespace {

constexpr size_t kMostColumns = 300;
constexpr size_t kMostRows = 1000;
constexpr size_t kRankedRows = 400;  // Enough to find the closest.
constexpr size_t kMostPairs = 24;
constexpr double kLeastLikeness = 0.9;
constexpr double kLeastCorrelation = 0.93;
// One column that is another in other units leaves only rounding.
constexpr double kMostCorrelation = 1 - 1e-12;

bool is_usable(double value) { return std::abs(value) <= 1e100; }

// Of rows at even steps. They are centred and have length 1, with 0 for a gap.
Eigen::VectorXd unit_ranks(const double* values, size_t rows) {
  const size_t count = std::min(rows, kRankedRows);
  const double step = static_cast<double>(rows - 1) / static_cast<double>(count - 1);
  std::vector<std::pair<double, Eigen::Index>> known;
  for (size_t i = 0; i < count; ++i) {
    const double value =
        values[static_cast<size_t>(std::nearbyint(1 + static_cast<double>(i) * step)) - 1];
    if (is_usable(value)) known.emplace_back(value, i);
  }
  std::sort(known.begin(), known.end());
  Eigen::VectorXd ranks = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(count));
  for (size_t k = 1; k < known.size(); ++k) {
    const bool tied = known[k].first == known[k - 1].first;
    ranks[known[k].second] = tied ? ranks[known[k - 1].second] : static_cast<double>(k);
  }
  const double total = ranks.sum();
  for (const auto& entry : known) ranks[entry.second] -= total / static_cast<double>(known.size());
  return ranks.normalized();
}

// Of the second column on the first, if they are close in the rows that have both.
std::optional<double> close_slope(const double* first, const double* second, size_t rows) {
  Eigen::MatrixX2d both(rows, 2);
  Eigen::Index count = 0;
  for (size_t i = 0; i < rows; ++i) {
    if (is_usable(first[i]) && is_usable(second[i])) both.row(count++) << first[i], second[i];
  }
  if (count < 2) return std::nullopt;
  const Eigen::MatrixX2d centred =
      both.topRows(count).rowwise() - both.topRows(count).colwise().mean();
  const double product = centred.col(0).dot(centred.col(1));
  const double correlation = std::abs(product) / centred.col(0).norm() / centred.col(1).norm();
  if (!(correlation > kLeastCorrelation && correlation < kMostCorrelation)) return std::nullopt;
  return product / centred.col(0).squaredNorm();
}

}  // namespace

std::vector<Difference> find_differences(Table table) {
  table.rows = std::min(table.rows, kMostRows);
  const auto columns = static_cast<Eigen::Index>(std::min(table.columns.size(), kMostColumns));
  if (table.rows < 2) return {};
  Eigen::MatrixXd ranks(std::min(table.rows, kRankedRows), columns);
  for (Eigen::Index j = 0; j < columns; ++j)
    ranks.col(j) = unit_ranks(table.columns[j], table.rows);

  struct Pair {
    Eigen::Index first, second;
    double likeness;
  };
  std::vector<Pair> pairs;
  for (Eigen::Index second = 1; second < columns; ++second) {
    Pair best{0, second, 0};
    for (Eigen::Index first = 0; first < second; ++first) {
      const double likeness = std::abs(ranks.col(first).dot(ranks.col(second)));
      if (likeness > best.likeness) best = {first, second, likeness};
    }
    if (best.likeness > kLeastLikeness) pairs.push_back(best);
  }
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Pair& a, const Pair& b) { return a.likeness > b.likeness; });
  pairs.resize(std::min(pairs.size(), kMostPairs));
  std::vector<Difference> found;
  for (const Pair& pair : pairs) {
    const auto first = static_cast<size_t>(pair.first);
    const auto second = static_cast<size_t>(pair.second);
    if (const auto slope = close_slope(table.columns[first], table.columns[second], table.rows)) {
      found.push_back({first, second, *slope});
    }
  }
  return found;
}

}  // namespace tlnp
