#include "core/data/copies.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace tlnp {
namespace {

constexpr double kDistinctive = 0.1;
constexpr double kTelling = 0.01;

// The distinct rows: each row's `id` among them, and the `first` row of each.
class Distinct {
 public:
  explicit Distinct(const RowKeys& keys) {
    std::unordered_map<double, size_t> ids;
    ids.reserve(keys[0].size());
    for (size_t row = 0; row < keys[0].size(); ++row) {
      const double whole = keys[0][row] + keys[1].at(row) + keys[2].at(row) + keys[3].at(row);
      const auto [found, is_new] = ids.try_emplace(whole, first.size());
      if (is_new) first.push_back(row);
      id.push_back(found->second);
    }
  }

  // For each, the matches that as many new rows would hold. That takes the halves of the columns as
  // independent, and is the greater of two ways to halve them.
  Numbers chances(const RowKeys& keys) const {
    const auto others = [&](size_t a, size_t b) {
      std::unordered_map<double, double> counts;
      counts.reserve(first.size());
      for (const size_t row : first) ++counts[keys.at(a)[row] + keys.at(b)[row]];
      return collect(first,
                     [&](size_t row) { return counts[keys.at(a)[row] + keys.at(b)[row]] - 0.5; });
    };
    const Series halves{others(0, 1), others(2, 3), others(0, 2), others(1, 3)};
    Numbers found(first.size());
    for (size_t k = 0; k < found.size(); ++k) {
      found[k] = std::max(halves[0][k] * halves[1][k], halves[2][k] * halves[3][k]) /
                 static_cast<double>(found.size());
    }
    return found;
  }

  template <typename Chosen>
  Numbers counts(Chosen chosen) const {
    Numbers found(first.size());
    for (size_t row = 0; row < id.size(); ++row) found[id[row]] += chosen(row) ? 1 : 0;
    return found;
  }

  std::vector<size_t> id, first;
};

// Past this count a row is one such as all zeros, which is far more frequent than nearly all
// others.
double common_count(Numbers counts) {
  counts.resize(counts.size() + 5);
  std::nth_element(counts.begin(), counts.begin() + 4, counts.end(), std::greater<>());
  return std::max(10.0, 5 * counts[4]);
}

bool any_row(size_t /*row*/) { return true; }

}  // namespace

std::vector<size_t> first_copies(const RowKeys& keys, const std::vector<bool>& abnormal) {
  const Distinct distinct(keys);
  std::vector<size_t> first(distinct.id.size());
  std::iota(first.begin(), first.end(), 0);
  // Very many of each of a few rows are a discrete column with its transforms.
  if (distinct.first.size() == first.size() || 25 * distinct.first.size() < first.size())
    return first;
  const Numbers chances = distinct.chances(keys);
  for (const bool own_class : {false, true}) {
    const Numbers counts =
        distinct.counts([&](size_t row) { return abnormal.at(row) == own_class; });
    const double common = common_count(counts);
    double present = 0;
    double telling = 0;
    double repeated = 0;
    double by_chance = 0;
    for (size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] == 0) continue;
      ++present;
      if (chances[k] >= kDistinctive || counts[k] > common) continue;
      ++telling;
      repeated += counts[k] > 1 ? 1 : 0;
      by_chance += 0.02 + 5 * chances[k];
    }
    if (telling < 0.3 * present || repeated < std::max({std::min(3.0, telling), 2.0, by_chance}))
      continue;
    std::vector<size_t> earliest(counts.size(), SIZE_MAX);
    for (size_t row = 0; row < first.size(); ++row) {
      const size_t k = distinct.id[row];
      if (abnormal[row] != own_class || counts[k] > common) continue;
      first[row] = earliest[k] = std::min(earliest[k], row);
    }
  }
  return first;
}

std::vector<size_t> overlapping_rows(const RowKeys& keys, const std::vector<bool>& abnormal,
                                     const std::vector<bool>& in_source) {
  const Distinct distinct(keys);
  const Numbers all = distinct.counts(any_row);
  const Numbers shared = distinct.counts([&](size_t row) { return in_source.at(row); });
  // Nearly always, no row is in both.
  if (std::equal(all.begin(), all.end(), shared.begin(),
                 [](double a, double b) { return b == 0 || a == b; }))
    return {};
  const Numbers chances = distinct.chances(keys);
  const double common_in_all = common_count(all);
  Numbers dropped(all.size());
  for (const bool own_class : {false, true}) {
    const Numbers counts = distinct.counts(
        [&](size_t row) { return !in_source[row] && abnormal.at(row) == own_class; });
    const double common = common_count(counts);
    std::vector<size_t> telling;
    double found = 0;
    double by_chance = 0;
    for (size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] == 0 || chances[k] >= kDistinctive || counts[k] > common ||
          all[k] > common_in_all)
        continue;
      telling.push_back(k);
      found += shared[k] > 0 ? 1 : 0;
      by_chance += 5 * chances[k];
    }
    const auto size = static_cast<double>(telling.size());
    if (found == 0 || found < std::max(std::min(3.0, 0.1 * size), by_chance)) continue;
    // Where most of the target is there, so are its rows that nature repeats too.
    for (size_t k = 0; k < counts.size() && found > size / 2; ++k) dropped[k] += counts[k];
    for (const size_t k : telling) dropped[k] = HUGE_VAL;
  }
  std::vector<size_t> rows;
  for (size_t row = distinct.id.size(); row-- > 0;) {
    if (in_source[row] && dropped[distinct.id[row]]-- > 0) rows.push_back(row);
  }
  return rows;
}

std::vector<bool> telling_rows(const RowKeys& keys) {
  const Distinct distinct(keys);
  const Numbers chances = distinct.chances(keys);
  const Numbers counts = distinct.counts(any_row);
  const double common = common_count(counts);
  std::vector<bool> telling;
  telling.reserve(distinct.id.size());
  for (const size_t k : distinct.id)
    telling.push_back(chances[k] < kTelling && counts[k] <= common);
  return telling;
}

}  // namespace tlnp
