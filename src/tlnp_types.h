#pragma once

// RcppExports.cpp includes this first, which quietens Eigen as core/eigen.h does.
#pragma GCC system_header

#include <RcppEigen.h>
