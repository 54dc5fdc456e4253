#include "core/data/label_rates.h"

#include <cmath>
#include <numeric>

namespace tlnp {
namespace {

constexpr double kCommonShare = 0.04;  // Of the target's rows.
constexpr double kPriorRows = 1.5;     // Added to a label's abnormal rows and to those expected.

using Teaches = std::function<bool(const Row&)>;

std::vector<bool> common_labels(const std::vector<size_t>& label, size_t labels,
                                const std::vector<Row>& rows, size_t most) {
  Numbers counts(labels);
  for (size_t i = 0; i < rows.size(); ++i) counts[label[i]] += rows[i].domain == kTarget ? 1 : 0;
  const double least = kCommonShare * std::accumulate(counts.begin(), counts.end(), 0.0);
  std::vector<size_t> order(labels);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return counts[a] > counts[b]; });
  std::vector<bool> common(labels);
  for (size_t k = 0; k < std::min(most, labels); ++k) common[order[k]] = counts[order[k]] >= least;
  common.back() = false;
  return common;
}

// Empty if no abnormal row teaches.
LabelRate rate_from(const Teaches& teaches, const std::vector<size_t>& label, size_t labels,
                    const std::vector<Row>& rows, size_t folds) {
  struct Tally {
    double rows = 0, abnormal = 0;
  };
  const auto cell = [&](size_t i) { return label[i] + labels * rows[i].fold; };
  Tally all;
  std::vector<Tally> by_label(labels);
  std::vector<Tally> by_cell(labels * (folds + 1));
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!teaches(rows[i])) continue;
    for (Tally* tally : {&all, &by_label[label[i]], &by_cell.at(cell(i))}) {
      ++tally->rows;
      tally->abnormal += rows[i].abnormal ? 1 : 0;
    }
  }
  LabelRate rate{};
  if (all.abnormal == 0) return rate;
  const auto ratio = [&](const Tally& with, const Tally& without) {
    const double expected = (with.rows - without.rows) * all.abnormal / all.rows;
    return std::log((with.abnormal - without.abnormal + kPriorRows) / (expected + kPriorRows));
  };
  rate.values = collect(by_label, [&](const Tally& tally) { return ratio(tally, {}); });
  for (size_t i = 0; i < rows.size(); ++i) {
    rate.held_out.push_back(ratio(by_label[label[i]], by_cell.at(cell(i))));
  }
  return rate;
}

}  // namespace

LabelRates learn_label_rates(const double* label, size_t labels, const std::vector<Row>& rows,
                             size_t folds, size_t most_common) {
  std::vector<size_t> index;
  for (size_t i = 0; i < rows.size(); ++i) {
    index.push_back(as_count(label[i] - 1));
    require(index.back() < labels);
  }
  const std::vector<bool> common = common_labels(index, labels, rows, most_common);
  LabelRates learned;
  const auto others = static_cast<double>(std::count(common.begin(), common.end(), true) + 1);
  double level = 0;
  for (const bool is_common : common) learned.levels.push_back(is_common ? ++level : others);

  const auto in_target = [](const Row& row) { return row.domain == kTarget; };
  LabelRate own = rate_from(in_target, index, labels, rows, folds);
  if (!own.values.empty()) {
    // Beside an indicator, the rate would give away what the row's own fold holds.
    for (size_t k = 0; k < labels; ++k) own.values[k] = common[k] ? 0 : own.values[k];
    for (size_t i = 0; i < rows.size(); ++i)
      own.held_out[i] = common[index[i]] ? 0 : own.held_out[i];
    learned.rates.push_back(std::move(own));
  }
  // Sources with no normal rows are set against the target's.
  const bool has_normals = std::any_of(
      rows.begin(), rows.end(), [&](const Row& row) { return !in_target(row) && !row.abnormal; });
  LabelRate taught = rate_from(
      [&](const Row& row) {
        return has_normals ? !in_target(row) : in_target(row) != row.abnormal;
      },
      index, labels, rows, folds);
  taught.from_sources = true;
  if (!taught.values.empty()) learned.rates.push_back(std::move(taught));
  return learned;
}

}  // namespace tlnp
