#pragma once

// As a system header, Eigen does not bury the build in its own warnings.
#pragma GCC system_header

#include <Eigen/Cholesky>
