#include "core/data/groups.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace tlnp {

Groups lay_out_groups(const std::vector<Row>& rows) {
  size_t last_domain = kTarget;
  for (const Row& row : rows) last_domain = std::max(last_domain, row.domain);
  Groups groups;
  for (size_t domain = kTarget; domain <= last_domain; ++domain) {
    for (const bool abnormal : {false, true}) groups.push_back({domain, abnormal});
  }

  for (size_t i = 0; i < rows.size(); ++i) {
    Group& group = groups[group_index(rows[i].domain, rows[i].abnormal)];
    if (group.rows == 0) group.first_row = i;
    if (group.first_row + group.rows++ != i) {
      throw std::invalid_argument("The rows of a group must be adjacent.");
    }
    group.weights.push_back(rows[i].weight);
    group.folds.push_back(rows[i].fold);
    group.has_folds = group.has_folds || rows[i].fold != kNoFold;
  }

  size_t slot = 0;
  for (Group& group : groups) {
    group.first_slot = slot;
    slot += tiles_for(group.rows) * kTileRows;
    const double total = std::accumulate(group.weights.begin(), group.weights.end(), 0.0);
    for (double& weight : group.weights) weight *= static_cast<double>(group.rows) / total;
  }
  return groups;
}

size_t source_abnormal_rows(const Groups& groups) {
  size_t rows = 0;
  for (const Group& group : groups) {
    if (group.is_source_abnormal()) rows += group.rows;
  }
  return rows;
}

}  // namespace tlnp
