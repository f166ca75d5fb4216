#pragma once

#include <cmath>

#include "core/workspace.h"
#include "kernels/kernels.h"

namespace pinna {

/// Adam (Kingma and Ba), with decoupled weight decay.
struct Adam {
  Floats mean, variance;
  int steps = 0;

  void plan(Plan& plan, uint64_t count) {
    mean = plan.take(count);
    variance = plan.take(count);
  }

  void update(float* weights, const float* gradient, float rate, float decay = 0) {
    constexpr float kBeta1 = 0.9F, kBeta2 = 0.999F;
    const auto step = static_cast<float>(++steps);
    const AdamStep rule{rate / (1 - std::pow(kBeta1, step)), 1 / (1 - std::pow(kBeta2, step)), 1 - rate * decay, kBeta1,
                        kBeta2};
    kernels().adam(weights, gradient, mean.data, variance.data, rule, mean.size);
  }
};

}  // namespace pinna
