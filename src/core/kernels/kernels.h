#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/data/tiles.h"

// GCC on Windows does not align the stack for AVX. There configure.win defines TLNP_HAS_AVX2, if
// the assembler can make every move an unaligned one. Arm gets the baseline.
#if defined(__x86_64__) && !defined(_WIN32)
#define TLNP_HAS_AVX2
#define TLNP_HAS_AVX512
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

// A training row as the next tree sees it.
struct TreeRow {
  const uint8_t* bins;
  float slope, curvature;
  uint32_t leaf;
};

struct LeafSums {
  float slope, curvature;
};

// Split l sends a row to the high side if its bin at first_place + l is above bins[l].
constexpr size_t kSplitsAtOnce = 16;
struct SplitTrial {
  size_t first_place;
  int32_t bins[kSplitsAtOnce];
  float gains[kSplitsAtOnce];
};

// A leaf's histogram starts with each split's sum of slopes on the high side, and then of
// curvatures. Rows take turns among copies of it, so that no sum waits for the last.
constexpr size_t kHistogramCopies = 4;
constexpr size_t kHistogramSize = kHistogramCopies * 2 * kSplitsAtOnce;

// A signed sum of slopes in the upper 16 bits and a sum of curvatures in the lower, so that one
// addition counts both.
using PackedSums = uint32_t;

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
  // Fills one histogram per leaf, and the trial's gains.
  void (*try_splits)(const TreeRow* rows, size_t count, const LeafSums* leaves, size_t leaf_count,
                     float ridge, float* histograms, SplitTrial& trial);
  // Adds the gain of the cut above each of a leaf's first bins. Both arrays hold `kSplitsAtOnce`
  // columns for each bin.
  void (*add_cut_gains)(const PackedSums* histogram, size_t cuts, PackedSums total, float ridge,
                        float* gains);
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
