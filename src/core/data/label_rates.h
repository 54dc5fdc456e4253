#pragma once

// A factor with many labels would need an indicator for each, which is slow, and too few abnormal
// rows have any one of them. So only its common labels keep one, and it gets a column of how much
// more often than expected each label is abnormal: one from the target's rows, one from the
// sources'.

#include "core/data/fields.h"
#include "core/data/groups.h"

namespace tlnp {

struct LabelRate {
  bool from_sources;
  Numbers values;    // For each label, the log ratio of its abnormal rows to those expected.
  Numbers held_out;  // Each row's, without its fold, or it would hold the row's own outcome.
};

struct LabelRates {
  Numbers levels;  // Each label's indicator, from 1. All but the common ones share the last.
  std::vector<LabelRate> rates;
};

// `label` has each row's, from 1 to `labels`. The last stands for all rare ones.
LabelRates learn_label_rates(const double* label, size_t labels, const std::vector<Row>& rows,
                             size_t folds, size_t most_common);

}  // namespace tlnp
