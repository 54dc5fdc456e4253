#include "core/data/memory.h"

#include <cmath>
#include <numeric>
#include <tuple>

#include "core/estimates/design_effect.h"

namespace tlnp {
namespace {

// The least likeness that counts: for each key of a sorted table, and of neighbours in time. One
// column alone needs five times that.
constexpr double kLikeByKey = 0.08;
constexpr double kLikeInTime = 0.03;
constexpr size_t kFewestSteps = 20;
constexpr size_t kFewestRows = 30;

// Columns that wander slowly take small steps at any distance, so the floor is a share of those.
bool is_alike(const std::vector<Likeness>& found, const std::vector<Likeness>& neighbours) {
  for (size_t j = 0; j < found.size(); ++j) {
    const bool alone = j + 1 < found.size();
    const double floor = kLikeInTime * neighbours[j].apart * (alone ? 5 : 1);
    if (found[j].gain > std::max({floor, (alone ? 5 : 4) * found[j].error, 1e-6})) return true;
  }
  return false;
}

// Each sort key makes neighbours somewhat alike in the other columns, and the most alike of those
// may be a further key.
bool exceeds_sorting(const std::vector<Likeness>& neighbours, size_t keys) {
  Numbers gains = collect(neighbours, &Likeness::gain);
  gains.pop_back();
  if (gains.size() > 2) gains.erase(std::max_element(gains.begin(), gains.end()));
  const double gain =
      std::accumulate(gains.begin(), gains.end(), 0.0) / static_cast<double>(gains.size());
  return gain > std::max(kLikeByKey * static_cast<double>(std::min<size_t>(keys, 4)),
                         4 * neighbours.back().error);
}

}  // namespace

std::vector<bool> sort_keys(const Ranks& ranks, const std::vector<size_t>& order) {
  std::vector<bool> keys(ranks.columns);
  std::vector<size_t> steps(std::max<size_t>(order.size(), 1) - 1);
  std::iota(steps.begin(), steps.end(), 1);
  for (size_t j = 0; j < ranks.columns && steps.size() >= kFewestSteps;) {
    const double* values = ranks.values + j * ranks.rows;
    const auto change = [&](size_t step) { return values[order[step]] - values[order[step - 1]]; };
    size_t rises = 0;
    size_t falls = 0;
    // Missing values are last whichever way the rest is sorted.
    const auto is_one_way = [&] { return falls == 0 || rises <= (falls > 1 ? 1 : 0); };
    for (size_t i = 0; i < steps.size() && (rises < 2 || falls == 0); ++i) {
      rises += change(steps[i]) > 0 ? 1 : 0;
      falls += change(steps[i]) < 0 ? 1 : 0;
    }
    if (rises + falls == 0 || !is_one_way()) {
      ++j;
      continue;
    }
    keys[j] = true;
    steps.erase(
        std::remove_if(steps.begin(), steps.end(), [&](size_t step) { return change(step) != 0; }),
        steps.end());
    j = 0;
  }
  return keys;
}

// Neighbours are set against rows some way apart, and not against any rows, so that the smooth
// trend of a sorted table does not count. Interleaved series show only in stretches of several
// rows.
Memory find_memory(const Ranks& ranks, const std::vector<size_t>& order,
                   const std::vector<bool>& sorted, bool by_file) {
  const bool in_file_order = std::is_sorted(order.begin(), order.end());
  const std::vector<bool> own =
      sort_keys(ranks, by_file && !in_file_order ? order : std::vector<size_t>());
  Numbers kept;
  size_t keys = 0;
  for (size_t j = 0; j < ranks.columns; ++j) {
    if (own[j] || (sorted.at(j) && (by_file || in_file_order))) {
      ++keys;
    } else {
      kept.insert(kept.end(), ranks.values + j * ranks.rows, ranks.values + (j + 1) * ranks.rows);
    }
  }
  if (order.size() < kFewestRows || keys == ranks.columns) return {};
  const Ranks others{kept.data(), ranks.rows, ranks.columns - keys};
  const auto n = static_cast<double>(order.size());
  const auto far =
      static_cast<size_t>(std::ceil(by_file ? std::max(n / 40, std::min(n / 10, 25.0)) : n / 10));
  const std::vector<Likeness> neighbours = likeness_in_order(others, order, 1, far);
  Memory memory{neighbours.back().gain, 0};
  if (keys > 0 && !exceeds_sorting(neighbours, keys)) return memory;
  for (size_t scale = 1; scale == 1 || 4 * scale <= far; scale *= 2) {
    if (!is_alike(scale == 1 ? neighbours : likeness_in_order(others, order, scale, far),
                  neighbours))
      continue;
    // If the longest stretches are still alike, the memory may be the whole series.
    memory.rows = 8 * scale > far ? n : static_cast<double>(scale);
  }
  return memory;
}

Numbers cut_blocks(const Numbers& gaps, double length) {
  Numbers starts(gaps.size() + 1);
  starts[0] = 1;
  const double last = std::nearbyint(static_cast<double>(gaps.size()) / length);
  std::map<double, std::tuple<bool, double, double, size_t>> best;
  for (size_t i = 1; i <= gaps.size(); ++i) {
    if (!(gaps[i - 1] > 0)) continue;
    const double position = static_cast<double>(i) / length;
    const double cut = std::nearbyint(position);
    const double distance = std::abs(position - cut);
    const std::tuple merit(distance > 0.25, -gaps[i - 1], distance, i);
    if (length < 2) {
      starts[i] = 1;
    } else if (cut >= 1 && cut < last) {
      auto& kept = best.try_emplace(cut, merit).first->second;
      kept = std::min(kept, merit);
    }
  }
  for (const auto& entry : best) starts[std::get<3>(entry.second)] = 1;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

double memories_spanned(const Ranks& ranks, const Numbers& blocks) {
  std::map<double, std::vector<size_t>> members;
  for (size_t row = 0; row < ranks.rows; ++row) {
    if (!std::isnan(blocks.at(row))) members[blocks[row]].push_back(row);
  }
  double between = 0;
  double squares = 0;
  double alike = 0;
  for (size_t j = 0; j < ranks.columns; ++j) {
    Numbers totals;
    for (const auto& [block, rows] : members) {
      double total = 0;
      for (const size_t row : rows) {
        total += ranks.values[j * ranks.rows + row];
        squares += std::pow(ranks.values[j * ranks.rows + row], 2);
      }
      between += total * total / static_cast<double>(rows.size());
      totals.push_back(total);
    }
    alike += neighbour_correlation(totals) / static_cast<double>(ranks.columns);
  }
  return alike > 0.3 ? 1.5 * static_cast<double>(members.size()) * (1 - between / squares) : NAN;
}

}  // namespace tlnp
