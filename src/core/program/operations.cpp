#include "core/program/operations.h"

#include <cmath>

#include "core/models/kernel_machine.h"
#include "core/models/one_class.h"

namespace tlnp {
namespace {

using Widths = std::vector<size_t>;

Parameters floats(const Fields& arrays, const char* name) {
  const auto& values = arrays.get<Numbers>(name);
  return {values.begin(), values.end()};
}

Operation constant(const Fields& arrays, const Widths& /*widths*/) {
  return {kColumn, [value = arrays.number("value")](const Block& block, Value& result) {
            std::fill_n(result.storage.begin(), block.rows, value);
          }};
}

Operation look_up(const Fields& arrays, const Widths& widths) {
  require(widths.size() == 1);
  return {kColumn, [values = arrays.get<Numbers>("values")](const Block& block, Value& result) {
            const double* positions = block.inputs[0]->column;
            for (size_t row = 0; row < block.rows; ++row) {
              const double at = positions[row];
              const bool listed = at >= 1 && at <= static_cast<double>(values.size());
              result.storage[row] = listed ? values[static_cast<size_t>(at) - 1] : NAN;
            }
          }};
}

Operation distance(const Fields& arrays, const Widths& widths) {
  const OneClass one_class(arrays);
  require(one_class.ranges.size() == widths.size());
  return {kColumn, [one_class](const Block& block, Value& result) {
            one_class.score(block.table(), result.storage.data());
          }};
}

Operation farthest(const Fields& arrays, const Widths& widths) {
  const auto array = [&](const char* name) { return arrays.sized(name, widths.size()); };
  return {kColumn, [center = array("center"), below = array("below"), above = array("above")](
                       const Block& block, Value& result) {
            for (size_t j = 0; j < center.size(); ++j) {
              if (!(below[j] > 0 && above[j] > 0)) continue;
              const double* values = block.inputs[j]->column;
              for (size_t row = 0; row < block.rows; ++row) {
                // A missing value compares false, and so changes nothing.
                const double offset = values[row] - center[j];
                double& most = result.storage[row];
                most = std::max(most, std::max(offset / above[j], -offset / below[j]));
              }
            }
          }};
}

Operation encode(const Fields& arrays, const Widths& widths) {
  const Encoder encoder(arrays);
  require(encoder.rules.size() == widths.size() && encoder.width() > 0);
  return {encoder.width(), [encoder](const Block& block, Value& result) {
            encoder.encode(block.table(), 0, block.rows, result.matrix.value().data());
          }};
}

struct Weights {
  Parameters weights, bias;

  Weights(const Fields& arrays, const Widths& widths)
      : weights(floats(arrays, "weights")), bias(floats(arrays, "bias")) {
    require(widths.size() == 1 && !bias.empty() && weights.size() <= widths[0] * bias.size());
  }

  DenseLayer layer(bool relu) const {
    return {weights.data(), bias.data(), weights.size() / bias.size(), bias.size(), relu};
  }
};

Operation dense(const Fields& arrays, const Widths& widths) {
  const Weights own(arrays, widths);
  return {own.bias.size(),
          [own, relu = arrays.number("relu") != 0](const Block& block, Value& result) {
            kernels().dense(own.layer(relu), block.tiles(0), result.matrix.value().data());
          }};
}

Operation gaussian(const Fields& arrays, const Widths& widths) {
  const Weights own(arrays, widths);
  return {own.bias.size(),
          [own, rate = floats(arrays, "rate").at(0)](const Block& block, Value& result) {
            similarities(own.layer(false), rate, block.tiles(0), result.matrix.value().data());
          }};
}

Operation row_products(const Fields& arrays, const Widths& widths) {
  require(widths.size() == 2);
  return {1, [columns = std::min(widths[0], widths[1]), bias = floats(arrays, "bias").at(0)](
                 const Block& block, Value& result) {
            float* sums = result.matrix.value().data();
            kernels().row_products(block.tiles(0), block.tiles(1), columns, sums);
            for (size_t row = 0; row < block.tiles(0).rows(); ++row) sums[row] += bias;
          }};
}

Operation trees(const Fields& arrays, const Widths& widths) {
  const size_t depth = arrays.count("depth");
  require(widths.size() == 1 && depth >= 1 && depth <= kDeepestTree);
  const size_t count = arrays.get<Numbers>("columns").size() / depth;
  const Numbers& columns = arrays.sized("columns", count * depth);
  const Numbers& cuts = arrays.sized("cuts", count * depth);
  const Numbers& leaves = arrays.sized("leaves", count << depth);
  Parameters packed;
  packed.reserve(count * tree_size(depth));
  for (size_t tree = 0; tree < count; ++tree) {
    for (size_t at = tree * depth; at < (tree + 1) * depth; ++at) {
      require(columns[at] >= 1 && columns[at] <= static_cast<double>(widths[0]));
      packed.insert(packed.end(),
                    {static_cast<float>(columns[at] - 1), static_cast<float>(cuts[at])});
    }
    packed.insert(packed.end(), leaves.data() + (tree << depth),
                  leaves.data() + ((tree + 1) << depth));
  }
  return {1, [packed = std::move(packed), count, depth](const Block& block, Value& result) {
            float* scores = result.matrix.value().data();
            std::fill_n(scores, block.tiles(0).rows(), 0.0F);
            kernels().add_trees(packed.data(), count, depth, block.tiles(0), scores);
          }};
}

template <typename Number>
void add_times(double weight, const Number* values, Numbers& sums) {
  for (size_t row = 0; row < sums.size(); ++row) {
    // Rounded before it is added, as Arm's compilers would fuse the two.
    const volatile double term = weight * values[row];
    sums[row] += term;
  }
}

Operation sum(const Fields& arrays, const Widths& widths) {
  return {kColumn, [weights = arrays.sized("weights", widths.size()),
                    intercept = arrays.number("intercept")](const Block& block, Value& result) {
            for (size_t j = 0; j < weights.size(); ++j) {
              if (block.inputs[j]->matrix) {
                add_times(weights[j], block.tiles(j).tiles[0], result.storage);
              } else {
                add_times(weights[j], block.inputs[j]->column, result.storage);
              }
            }
            for (double& total : result.storage) total += intercept;
          }};
}

struct Kind {
  Operation (*make)(const Fields&, const Widths&);
  size_t narrowest, widest;  // Of its inputs.
};

}  // namespace

Table Block::table() const {
  Table columns{{}, rows};
  for (const Value* input : inputs) columns.columns.push_back(input->column);
  return columns;
}

Operation make_operation(const Step& step, const Widths& widths) {
  static const std::map<std::string, Kind> kKinds = {{"constant", {constant, kColumn, kColumn}},
                                                     {"look_up", {look_up, kColumn, kColumn}},
                                                     {"distance", {distance, kColumn, kColumn}},
                                                     {"farthest", {farthest, kColumn, kColumn}},
                                                     {"encode", {encode, kColumn, kColumn}},
                                                     {"dense", {dense, 1, SIZE_MAX}},
                                                     {"gaussian", {gaussian, 1, SIZE_MAX}},
                                                     {"row_products", {row_products, 1, SIZE_MAX}},
                                                     {"trees", {trees, 1, SIZE_MAX}},
                                                     {"sum", {sum, kColumn, 1}}};
  const auto found = kKinds.find(step.operation);
  const Kind kind = found != kKinds.end() ? found->second : Kind{nullptr, kColumn, kColumn};
  for (const size_t width : widths) require(width >= kind.narrowest && width <= kind.widest);
  if (kind.make != nullptr) return kind.make(step.arrays, widths);
  const std::optional<Operation> function = arithmetic(step.operation, widths.size());
  if (!function) throw std::invalid_argument("There is no operation " + step.operation + ".");
  return *function;
}

}  // namespace tlnp
