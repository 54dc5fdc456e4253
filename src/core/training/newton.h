#pragma once

#include "core/training/fitted.h"
#include "core/training/objective.h"

namespace tlnp {

// Minimises a convex objective by L-BFGS. Where the network offers a Hessian of modest size, a
// sampled one is the starting curvature, so that the steps are close to Newton's. It stops once a
// step promises less than `tolerance` times the cost.
Fitted solve_newton(Objective& objective, TileSpan x, const Problem& problem, Parameters parameters,
                    double tolerance);

}  // namespace tlnp
