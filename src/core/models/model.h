#pragma once

#include <memory>
#include <optional>

#include "core/data/groups.h"
#include "core/losses/loss.h"
#include "core/program/step.h"
#include "core/runtime/context.h"
#include "core/training/descent.h"
#include "core/training/fitted.h"
#include "core/training/problem.h"

namespace tlnp {

struct TrainingSettings {
  Penalty penalty;
  bool newton;  // For convex models. Other networks always descend.
  double tolerance;
  DescentSettings descent;
};

// What the trainings of one model share. It owns nothing but the settings.
struct TrainingSet {
  const TileMatrix& x;
  const Groups& groups;
  const Loss& loss;
  TrainingSettings settings;
  Context& context;
};

// Trains one model on one training set, for any weights and from any number of threads.
class Trainer {
 public:
  virtual ~Trainer() = default;

  // `start` is null, or an earlier result that a convex solver may start from.
  virtual Fitted train(const Problem& problem, const Parameters* start) const = 0;
};

// A family of scores over a fixed number of encoded columns. Higher is more abnormal.
class Model {
 public:
  virtual ~Model() = default;

  // Does the work that all trainings share. The model and the set must outlive the result.
  virtual std::unique_ptr<Trainer> trainer(const TrainingSet& set) const = 0;

  // The forward pass of training, for rows that are held out.
  virtual void score(const Parameters& parameters, TileSpan x, float* scores) const = 0;

  // The same score as steps of a program, from the matrix `input`. A model that needs the host has
  // none.
  virtual Steps steps(const Parameters& /*parameters*/, const std::string& /*input*/,
                      const std::string& /*output*/) const {
    return {};
  }

  // How many parameters a trained model has.
  virtual size_t size() const = 0;

  // If the score is linear in the parameters from some index on, that index. Fits that agree
  // before it merge into one.
  virtual std::optional<size_t> linear_from() const { return std::nullopt; }

  // Whether training and scoring must run on the host's thread.
  virtual bool needs_host() const { return false; }
};

}  // namespace tlnp
