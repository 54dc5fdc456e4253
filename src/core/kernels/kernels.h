#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/data/tiles.h"

// GCC on Windows does not align the stack for AVX, so Windows gets the baseline, as Arm does.
#if defined(__x86_64__) && !defined(_WIN32)
#define TLNP_HAS_AVX
#endif

namespace tlnp {

// The weight from input j to output k is weights[k * output_stride + j * input_stride].
struct DenseLayer {
  const float* weights;
  const float* bias;  // May be null.
  size_t inputs;
  size_t outputs;
  bool relu = false;
  size_t output_stride = inputs;
  size_t input_stride = 1;
};

enum class LossKind { kExponential, kLogistic, kHinge };

// Rows to be charged a loss. A normal row has a positive weight w and costs w * phi(score). An
// abnormal row has a negative one and costs -w * phi(-score). `count` fills whole tiles.
struct LossRows {
  const float* scores;
  const float* weights;
  size_t count;
  float* slopes;      // The derivative of each row's cost by its score.
  float* curvatures;  // The second derivative, or a stand-in where there is none.
};

// Stands in for the second derivative of the hinge and of users' losses.
constexpr float kFlatCurvature = 0.25F;

// The update that SGD, RMSprop and Adam share:
//   first = first_decay * first + first_gain * g
//   second = second_decay * second + (1 - second_decay) * g^2
//   parameter -= rate * first / (sqrt(second_scale * second) + offset)
struct MomentStep {
  float rate, first_decay, first_gain, second_decay, second_scale, offset;
};

// A tree asks one question per level, the same in every node of the level. It is stored as
// `depth` pairs (column, cut) and then its leaves. Bit l of a leaf's index is x[column_l] > cut_l.
constexpr size_t kDeepestTree = 6;
constexpr size_t tree_size(size_t depth) { return 2 * depth + (size_t{1} << depth); }

// A histogram holds, for each bin and each of 16 columns, the sums of slopes and of curvatures.
constexpr size_t kBins = 32;
constexpr size_t kHistogramColumns = 16;
constexpr size_t kBinSize = 2 * kHistogramColumns;
constexpr size_t kHistogramSize = kBins * kBinSize;

// The hot loops, compiled once for each instruction set. Outputs are adjacent tiles. A row's result
// never depends on the other rows of a call.
struct Kernels {
  const char* name;
  void (*dense)(const DenseLayer& layer, TileSpan x, float* out);
  // For training: faster than dense(), but rounded differently by each instruction set.
  void (*fused_dense)(const DenseLayer& layer, TileSpan x, float* out);
  // sums[i * right_columns + j] += the sum over rows of left[i] * right[j]
  void (*add_products)(TileSpan left, size_t left_columns, TileSpan right, size_t right_columns,
                       float* sums);
  void (*add_column_sums)(TileSpan x, size_t columns, float* sums);
  void (*scale_rows)(TileSpan x, size_t columns, const float* factors, float* out);
  void (*row_products)(TileSpan left, TileSpan right, size_t columns, float* out);
  void (*zero_where_inactive)(const float* activations, size_t count, float* slopes);
  // values = exp(values - rate * row_terms), with one term per row
  void (*exp_less_row_term)(const float* row_terms, float rate, size_t tiles, size_t columns,
                            float* values);
  void (*add_scaled)(float factor, const float* x, size_t count, float* sums);
  double (*loss)(LossKind kind, float clip, const LossRows& rows);
  void (*moment_step)(const MomentStep& step, const float* gradient, size_t count, float* first,
                      float* second, float* parameters);
  void (*add_trees)(const float* trees, size_t count, size_t depth, TileSpan x, float* scores);
  // Turns a histogram into running sums over its bins.
  void (*accumulate_bins)(float* histogram);
  // Adds the gain of cutting after each bin, at the place of the bin's slope. Reads one float past
  // the accumulated histogram.
  void (*add_split_gains)(const float* histogram, float ridge, float* gains);
};

// The widest set that this processor runs, unless another was chosen.
const Kernels& kernels();

// From narrowest to widest.
std::vector<std::string> available_instruction_sets();
void use_instruction_set(const std::string& name);

const Kernels& baseline_kernels();
const Kernels& avx2_kernels();
const Kernels& avx512_kernels();

}  // namespace tlnp
