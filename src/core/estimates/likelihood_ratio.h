#pragma once

// The density of the cases' p-values, which is the likelihood ratio. It is a mixture of shoulders,
// each level up to its edge. So it rises with the score, levels off where the normal rows end, and
// averages 1 over them.

#include "core/data/fields.h"

namespace tlnp {

// Its logarithm `at` some p-values. The cases' `weights` add up to what they are worth, and `least`
// is the least p-value that the normal rows can tell.
Numbers log_likelihood_ratios(const Numbers& cases, const Numbers& weights, double least,
                              const Numbers& at);

}  // namespace tlnp
