#pragma once

#include "core/kernels/kernels.h"

namespace tlnp {

// A non-decreasing surrogate phi for the 0-1 loss.
class Loss {
 public:
  virtual ~Loss() = default;

  // The total cost of the rows. Also fills their slopes and curvatures.
  virtual double evaluate(const LossRows& rows) const = 0;

  // Whether the weight of the normal rows moves the minimiser by a constant only.
  virtual bool weight_only_shifts() const { return false; }

  // Whether evaluate() must run on the host's thread.
  virtual bool needs_host() const { return false; }
};

class BuiltInLoss final : public Loss {
 public:
  BuiltInLoss(LossKind kind, float clip) : kind_(kind), clip_(clip) {}

  double evaluate(const LossRows& rows) const override {
    return kernels().loss(kind_, clip_, rows);
  }
  bool weight_only_shifts() const override { return kind_ == LossKind::kExponential; }

 private:
  LossKind kind_;
  float clip_;
};

}  // namespace tlnp
