// Stored as the trees, one after another.

#include "core/models/boost/boost.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/models/boost/greedy_grower.h"

namespace tlnp {
namespace {

constexpr double kSmallestRidge = 1e-6;

// Keeps each row with a chance in proportion to its slope, and weighs it by the inverse of that
// chance. Rows that are already well fitted are seldom worth a visit.
class RowSampler {
 public:
  RowSampler(const Bins& bins, const WeightedTiles& rows)
      : chances_(rows.weights.size()), kept_(rows.weights.size() + 1) {
    row_bins_.reserve(rows.weights.size());
    for (const float* tile : rows.tiles) {
      for (size_t row = 0; row < kTileRows; ++row) {
        row_bins_.push_back(bins.row(tile, row));
      }
    }
  }

  std::vector<TreeRow>& draw(const LossRows& terms, size_t wanted, Random& random) {
    const float rate = static_cast<float>(wanted) / std::max(total_size(terms), 1e-20F);
    set_chances(terms.slopes, rate, terms.count, chances_.data());
    // Systematic sampling in fixed point: a row is kept when the running sum passes a whole number.
    uint64_t position = random.next() % kCertain;
    size_t count = 0;
    for (size_t i = 0; i < terms.count; ++i) {
      kept_[count] = static_cast<uint32_t>(i);
      position += static_cast<uint64_t>(chances_[i]);
      count = position / kCertain;
    }
    sample_.resize(count);
    for (size_t k = 0; k < count; ++k) {
      const uint32_t i = kept_[k];
      const float weight = static_cast<float>(kCertain) / static_cast<float>(chances_[i]);
      sample_[k] = {row_bins_[i], weight * terms.slopes[i], weight * terms.curvatures[i], 0};
    }
    return sample_;
  }

 private:
  static constexpr uint64_t kCertain = uint64_t{1} << 24U;

  static float total_size(const LossRows& terms) {
    float sums[kTileRows] = {};
    for (size_t first = 0; first < terms.count; first += kTileRows) {
      for (size_t i = 0; i < kTileRows; ++i) sums[i] += std::abs(terms.slopes[first + i]);
    }
    float total = 0;
    for (const float sum : sums) total += sum;
    return total;
  }

  static void set_chances(const float* slopes, float rate, size_t count, int32_t* chances) {
    for (size_t first = 0; first < count; first += kTileRows) {
      for (size_t i = 0; i < kTileRows; ++i) {
        const float chance = std::abs(slopes[first + i]) * rate * static_cast<float>(kCertain);
        chances[first + i] = static_cast<int32_t>(chance < kCertain ? chance : kCertain);
      }
    }
  }

  std::vector<const uint8_t*> row_bins_;
  std::vector<int32_t> chances_;
  std::vector<uint32_t> kept_;
  std::vector<TreeRow> sample_;
};

class BoostTrainer final : public Trainer {
 public:
  BoostTrainer(const BoostSettings& settings, const TrainingSet& set, size_t columns)
      : settings_(settings), set_(set), bins_(set, columns) {}

  Fitted train(const Problem& problem, const Parameters* /*start*/) const override {
    const WeightedTiles rows = weigh_tiles(set_.x.span(), problem.strata);
    TileMatrix scores(rows.tiles.size(), 1);
    TileMatrix slopes(rows.tiles.size(), 1);
    TileMatrix curvatures(rows.tiles.size(), 1);
    const LossRows terms{scores.data(), rows.weights.data(), rows.weights.size(), slopes.data(),
                         curvatures.data()};
    std::fill_n(scores.data(), terms.count, 0.0F);

    const double ridge =
        std::max(set_.settings.penalty.ridge * problem.penalty_scale, kSmallestRidge);
    const size_t target_tiles = marked_from(problem, rows);
    const std::unique_ptr<Grower> grower =
        make_grower(static_cast<float>(ridge), rows, target_tiles);
    RowSampler sampler(bins_, rows);
    Random random(problem.seed);
    Fitted fitted{Parameters(settings_.trees * tree_size(settings_.depth)), {}};
    for (size_t i = 0; i < settings_.trees; ++i) {
      set_.context.checkpoint();
      const double loss = set_.loss.evaluate(terms);
      if (!std::isfinite(loss)) {
        throw std::runtime_error("Boosting diverged. Raise `penalty` in model_boost().");
      }
      fitted.curve.push_back({loss});
      float* tree = &fitted.parameters[i * tree_size(settings_.depth)];
      grower->grow(sampler.draw(terms, settings_.sample_rows, random), random, tree);
      kernels().add_trees(tree, 1, settings_.depth, rows.span().slice(0, target_tiles),
                          scores.data());
      add_to_sources(tree, rows.span().slice(target_tiles, SIZE_MAX),
                     scores.data() + target_tiles * kTileRows);
    }
    return fitted;
  }

 private:
  // The first of the rows' tiles that trees may tell from the target's, or their count. A source
  // without normal rows is not told apart, as that alone would explain its class.
  size_t marked_from(const Problem& problem, const WeightedTiles& rows) const {
    const size_t first_slot = set_.groups[kTargetAbnormal].end_slot();
    const auto is_source_normal = [&](const Stratum& stratum) {
      return !stratum.abnormal && stratum.slots[0] >= first_slot;
    };
    if (settings_.splits != kAllSplits ||
        std::none_of(problem.strata.begin(), problem.strata.end(), is_source_normal)) {
      return rows.tiles.size();
    }
    const float* first_tile = set_.x.span().tiles[tiles_for(first_slot)];
    return static_cast<size_t>(std::lower_bound(rows.tiles.begin(), rows.tiles.end(), first_tile) -
                               rows.tiles.begin());
  }

  std::unique_ptr<Grower> make_grower(float ridge, const WeightedTiles& rows,
                                      size_t target_tiles) const {
    const auto rate = static_cast<float>(settings_.learning_rate);
    if (settings_.splits != kAllSplits) {
      return std::make_unique<RandomGrower>(bins_, settings_.depth, settings_.splits, ridge, rate);
    }
    const uint8_t* first_source_row =
        target_tiles < rows.tiles.size() ? bins_.row(rows.tiles[target_tiles], 0) : nullptr;
    return std::make_unique<GreedyGrower>(bins_, settings_.depth, ridge, rate, first_source_row);
  }

  void add_to_sources(const float* tree, TileSpan x, float* scores) const {
    if (x.count == 0) return;
    Parameters turned(tree, tree + tree_size(settings_.depth));
    std::replace(turned.begin(), turned.end(), kDomainCut, -kDomainCut);
    kernels().add_trees(turned.data(), 1, settings_.depth, x, scores);
  }

  BoostSettings settings_;
  const TrainingSet& set_;
  Bins bins_;
};

class BoostModel final : public Model {
 public:
  BoostModel(size_t columns, const BoostSettings& settings)
      : columns_(columns), settings_(settings) {}

  std::unique_ptr<Trainer> trainer(const TrainingSet& set) const override {
    return std::make_unique<BoostTrainer>(settings_, set, columns_);
  }

  size_t size() const override { return settings_.trees * tree_size(settings_.depth); }

  Steps steps(const Parameters& parameters, const std::string& input,
              const std::string& output) const override {
    const size_t depth = settings_.depth;
    Numbers columns;
    Numbers cuts;
    Numbers leaves;
    for (size_t first = 0; first < parameters.size(); first += tree_size(depth)) {
      const float* tree = &parameters[first];
      for (size_t level = 0; level < depth; ++level) {
        columns.push_back(tree[2 * level] + 1);
        cuts.push_back(tree[2 * level + 1]);
      }
      leaves.insert(leaves.end(), tree + 2 * depth, tree + tree_size(depth));
    }
    return {{"trees",
             {input},
             output,
             {{{"depth", Numbers{static_cast<double>(depth)}},
               {"columns", columns},
               {"cuts", cuts},
               {"leaves", leaves}}}}};
  }

  void score(const Parameters& parameters, TileSpan x, float* scores) const override {
    std::fill_n(scores, x.rows(), 0.0F);
    for (size_t first = 0; first < x.count; first += kChunkTiles) {
      kernels().add_trees(parameters.data(), settings_.trees, settings_.depth,
                          x.slice(first, kChunkTiles), scores + first * kTileRows);
    }
  }

 private:
  size_t columns_;
  BoostSettings settings_;
};

}  // namespace

std::unique_ptr<Model> boost_model(size_t columns, const BoostSettings& settings) {
  if (settings.depth < 1 || settings.depth > kDeepestTree) {
    throw std::invalid_argument("The depth of a tree is out of range.");
  }
  return std::make_unique<BoostModel>(columns, settings);
}

}  // namespace tlnp
