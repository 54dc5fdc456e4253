// Stored as a basis (the kernel's rate r, 2 r c for each landmark c, -r |c|^2 for each), then one
// weight per landmark and the intercept.

#include "core/models/kernel_machine.h"

#include "core/eigen.h"
#include "core/models/network_model.h"

namespace tlnp {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Shape {
  size_t columns, landmarks;

  size_t basis_size() const { return 1 + landmarks * (columns + 1); }
};

TileMatrix landmark_features(const Shape& shape, const float* basis, TileSpan x) {
  TileMatrix values(x.count, shape.landmarks);
  const float* offsets = basis + 1 + shape.landmarks * shape.columns;
  similarities({basis + 1, offsets, shape.columns, shape.landmarks}, basis[0], x, values.data());
  return values;
}

// The groups take turns. The target's abnormal rows are left out, or a fold would see its own.
Matrix choose_landmarks(const Shape& shape, const TrainingSet& set) {
  Matrix landmarks(shape.landmarks, shape.columns);
  Eigen::Index chosen = 0;
  for (size_t turn = 0; chosen < landmarks.rows(); ++turn) {
    const size_t g = turn % set.groups.size();
    const Group& group = set.groups[g];
    if (g == kTargetAbnormal || group.rows == 0) continue;
    const size_t slot = group.first_slot + turn / set.groups.size() % group.rows;
    for (Eigen::Index j = 0; j < landmarks.cols(); ++j) {
      landmarks(chosen, j) = set.x.span().at(slot, j);
    }
    ++chosen;
  }
  return landmarks;
}

Matrix squared_distances(const Matrix& points) {
  Matrix distances(points.rows(), points.rows());
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    distances.row(i) = (points.rowwise() - points.row(i)).rowwise().squaredNorm();
  }
  return distances;
}

double positive_median(const Matrix& values) {
  std::vector<double> positive;
  std::copy_if(values.data(), values.data() + values.size(), std::back_inserter(positive),
               [](double value) { return value > 1e-12; });
  if (positive.empty()) return 1;
  const auto middle = positive.begin() + static_cast<std::ptrdiff_t>(positive.size() / 2);
  std::nth_element(positive.begin(), middle, positive.end());
  return *middle;
}

void append(const Matrix& values, Parameters& to) {
  to.insert(to.end(), values.data(), values.data() + values.size());
}

// Trains a linear model on whitened similarities, where the ridge penalty is the kernel's norm.
class KernelTrainer final : public Trainer {
 public:
  KernelTrainer(const Shape& shape, double bandwidth, const TrainingSet& set)
      : shape_(shape),
        features_(set.x.tiles(), shape.landmarks),
        feature_set_{features_, set.groups, set.loss, set.settings, set.context},
        linear_(linear_model(shape.landmarks)),
        linear_trainer_(linear_->trainer(feature_set_)) {
    const Matrix landmarks = choose_landmarks(shape, set);
    const Matrix distances = squared_distances(landmarks);
    const double rate = 1 / (bandwidth * bandwidth * positive_median(distances));
    basis_.push_back(static_cast<float>(rate));
    append(2 * rate * landmarks, basis_);
    append(-rate * landmarks.rowwise().squaredNorm(), basis_);

    const Matrix identity = Matrix::Identity(landmarks.rows(), landmarks.rows());
    const Matrix gram = Matrix((-rate * distances).array().exp()) + 1e-3 * identity;
    append(Eigen::LLT<Matrix>(gram).matrixL().solve(identity), whitening_);

    set.context.run((set.x.tiles() + kChunkTiles - 1) / kChunkTiles, [&](size_t chunk) {
      const TileSpan x = set.x.span().slice(chunk * kChunkTiles, kChunkTiles);
      kernels().dense({whitening_.data(), nullptr, shape.landmarks, shape.landmarks},
                      landmark_features(shape, basis_.data(), x).span(),
                      features_.tile(chunk * kChunkTiles));
    });
  }

  Fitted train(const Problem& problem, const Parameters* /*start*/) const override {
    const size_t count = shape_.landmarks;
    const Fitted linear = linear_trainer_->train(problem, nullptr);
    Parameters parameters = basis_;
    parameters.resize(basis_.size() + count);
    for (size_t k = 0; k < count; ++k) {
      kernels().add_scaled(linear.parameters[k], &whitening_[k * count], count,
                           &parameters[basis_.size()]);
    }
    parameters.push_back(linear.parameters.back());
    return {parameters, linear.curve};
  }

 private:
  Shape shape_;
  Parameters basis_, whitening_;
  TileMatrix features_;
  TrainingSet feature_set_;
  std::unique_ptr<Model> linear_;
  std::unique_ptr<Trainer> linear_trainer_;
};

class KernelModel final : public Model {
 public:
  KernelModel(Shape shape, double bandwidth) : shape_(shape), bandwidth_(bandwidth) {}

  std::unique_ptr<Trainer> trainer(const TrainingSet& set) const override {
    return std::make_unique<KernelTrainer>(shape_, bandwidth_, set);
  }

  size_t size() const override { return shape_.basis_size() + shape_.landmarks + 1; }

  Steps steps(const Parameters& parameters, const std::string& input,
              const std::string& output) const override {
    const size_t count = shape_.landmarks;
    Step features = dense_step(input, output + ", similarities", &parameters[1],
                               &parameters[1 + count * shape_.columns], shape_.columns, count);
    features.operation = "gaussian";
    features.arrays.values.erase("relu");
    features.arrays.values["rate"] = Numbers{parameters[0]};
    return {features, dense_step(features.output, output, &parameters[shape_.basis_size()],
                                 &parameters.back(), count, 1)};
  }

  void score(const Parameters& parameters, TileSpan x, float* scores) const override {
    const float* weights = &parameters[shape_.basis_size()];
    for (size_t first = 0; first < x.count; first += kChunkTiles) {
      kernels().dense(
          {weights, weights + shape_.landmarks, shape_.landmarks, 1},
          landmark_features(shape_, parameters.data(), x.slice(first, kChunkTiles)).span(),
          scores + first * kTileRows);
    }
  }

  std::optional<size_t> linear_from() const override { return shape_.basis_size(); }

 private:
  Shape shape_;
  double bandwidth_;
};

}  // namespace

void similarities(const DenseLayer& landmarks, float rate, TileSpan x, float* values) {
  std::vector<float> squared_norms(x.rows());
  kernels().dense(landmarks, x, values);
  kernels().row_products(x, x, landmarks.inputs, squared_norms.data());
  kernels().exp_less_row_term(squared_norms.data(), rate, x.count, landmarks.outputs, values);
}

std::unique_ptr<Model> kernel_model(size_t columns, size_t landmarks, double bandwidth) {
  return std::make_unique<KernelModel>(Shape{columns, landmarks}, bandwidth);
}

}  // namespace tlnp
