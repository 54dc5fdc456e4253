#include "core/data/likeness.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/runtime/random.h"

namespace tlnp {
namespace {

struct Triple {
  size_t row, together, apart;
};

Likeness summarise(const std::vector<double>& gains, double apart) {
  const auto count = static_cast<double>(std::max<size_t>(gains.size(), 1));
  double mean = 0;
  double square = 0;
  for (const double gain : gains) {
    mean += gain / count;
    square += gain * gain / count;
  }
  return {mean, std::sqrt(std::max(square - mean * mean, 0.0) / count), apart / count};
}

std::vector<Likeness> compare(const Ranks& ranks, const std::vector<Triple>& triples,
                              bool skip_constant) {
  std::vector<Likeness> result;
  std::vector<double> gains(triples.size());
  std::vector<double> totals(triples.size());
  double all_apart = 0;
  for (size_t j = 0; j < ranks.columns; ++j) {
    const double* x = ranks.values + j * ranks.rows;
    double together = 0;
    double apart = 0;
    for (size_t i = 0; i < triples.size(); ++i) {
      const double near_step = x[triples[i].together] - x[triples[i].row];
      const double far_step = x[triples[i].apart] - x[triples[i].row];
      together += near_step * near_step / 2;
      apart += far_step * far_step / 2;
      gains[i] = (far_step * far_step - near_step * near_step) / 2;
    }
    if (skip_constant && together <= 0.01 * apart) continue;
    for (size_t i = 0; i < gains.size(); ++i) totals[i] += gains[i];
    all_apart += apart;
    result.push_back(summarise(gains, apart));
  }
  const auto columns = static_cast<double>(std::max<size_t>(result.size(), 1));
  for (double& total : totals) total /= columns;
  result.push_back(summarise(totals, all_apart / columns));
  return result;
}

}  // namespace

std::vector<Likeness> likeness_in_order(const Ranks& ranks, const std::vector<size_t>& order,
                                        size_t scale, size_t far) {
  const size_t stretches = order.size() / scale;
  std::vector<double> means(stretches * ranks.columns);
  const double* x = ranks.values;
  for (size_t j = 0; j < ranks.columns; ++j, x += ranks.rows) {
    for (size_t s = 0; s < stretches; ++s) {
      double sum = 0;
      for (size_t i = s * scale; i < (s + 1) * scale; ++i) sum += x[order[i]];
      means[j * stretches + s] = sum / static_cast<double>(scale);
    }
  }
  const size_t lag = std::max<size_t>(far / scale, 2);
  std::vector<Triple> triples;
  for (size_t s = 0; s + lag < stretches; ++s) triples.push_back({s, s + 1, s + lag});
  return compare({means.data(), stretches, ranks.columns}, triples, false);
}

std::vector<Likeness> likeness_by_key(const Ranks& ranks, const double* key) {
  constexpr size_t kPairs = 1000;
  // Rows with one key come in random order, or the file's order would show in their pairs.
  using Entry = std::pair<double, size_t>;
  std::vector<Entry> sorted(ranks.rows);
  Random random(0);
  for (size_t i = 0; i < ranks.rows; ++i) {
    sorted[i] = {std::isnan(key[i]) ? HUGE_VAL : key[i], i};
    std::swap(sorted[i], sorted[random.below(i + 1)]);
  }
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Entry& a, const Entry& b) { return a.first < b.first; });
  std::vector<size_t> starts;
  size_t repeated = 0;
  for (size_t i = 0; i < ranks.rows; ++i) {
    if (i == 0 || sorted[i].first != sorted[i - 1].first) {
      starts.push_back(i);
    } else if (i == starts.back() + 1) {
      ++repeated;
    }
  }
  starts.push_back(ranks.rows);

  const size_t most = 1 + kPairs / std::max<size_t>(repeated, 1);
  const auto row = [&](size_t i) { return sorted[i].second; };
  std::vector<Triple> triples;
  for (size_t v = 0; v + 2 < starts.size(); ++v) {
    const size_t next_rows = starts[v + 2] - starts[v + 1];
    for (size_t k = 0; k < std::min(most, starts[v + 1] - starts[v] - 1); ++k) {
      triples.push_back(
          {row(starts[v] + k), row(starts[v] + k + 1), row(starts[v + 1] + (k + 1) % next_rows)});
    }
  }
  return compare(ranks, triples, true);
}

}  // namespace tlnp
