#pragma once

#include "core/methods/paper.h"

namespace tlnp {

// The meta-algorithm of the paper's equations (7) and (8), for one convex model, solved through its
// Lagrangian. The surrogate Type-I error stays under the band's upper end, and the surrogate target
// error within target_slack / sqrt(n_T) of the best. There is one trial per equation.
Choice choose_constrained(const Workbench& bench, const TunerSettings& band, double target_slack);

}  // namespace tlnp
