#pragma once

#include "core/models/model.h"

namespace tlnp {

// A Gaussian kernel machine on Nystrom features. The kernel is exp(-|x - y|^2 / (bandwidth^2 m)),
// where m is the median squared distance between landmarks.
std::unique_ptr<Model> kernel_model(size_t columns, size_t landmarks, double bandwidth);

// The kernel between each row and each landmark c, which is given as weights of 2 rate c and a bias
// of -rate |c|^2.
void similarities(const DenseLayer& landmarks, float rate, TileSpan x, float* values);

}  // namespace tlnp
