// The MTRNN's work between two matrix products, with the nodes across the lanes.
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

namespace pinna {
namespace {

void mtrnnForward(const MtrnnStep& given, float* inputs, float* errors) {
  const MtrnnStep step = given;  // a copy, so that stores cannot alias it
  for (ptrdiff_t row = 0; row < step.rows; row++) {
    for (int node = 0; node < step.width; node += kLanes) {
      const ptrdiff_t at = row * step.width + node;
      const Vec before = load(step.state + at);
      const Vec u = mulAdd(load(step.rate + node), sub(load(step.drive + at), before), before);
      Vec y = sigmoidOf(u);
      store(step.state + at, u);
      store(step.outputs + at, y);
      if (node < step.ioWidth) {
        const ptrdiff_t io = row * step.ioWidth + node;
        const Vec error = mul(load(step.isIo + node), sub(y, load(step.targets + io)));
        store(errors + io, mulAdd(error, error, load(errors + io)));
        y = mulAdd(error, splat(-step.forcing), y);
      }
      store(inputs + at, y);
    }
  }
}

// g(t) = (1 - 1/τ) g(t+1) + y (1 - y) (e + k drive), where k is β for IO nodes and 1 for the others.
void mtrnnBackward(const MtrnnStep& given) {
  const MtrnnStep step = given;
  for (ptrdiff_t row = 0; row < step.rows; row++) {
    for (int node = 0; node < step.width; node += kLanes) {
      const ptrdiff_t at = row * step.width + node;
      const Vec y = load(step.outputs + at), rate = load(step.rate + node);
      Vec pull = load(step.drive + at);
      if (node < step.ioWidth) {
        const Vec error = sub(y, load(step.targets + row * step.ioWidth + node));
        pull = mulAdd(load(step.isIo + node), mulAdd(pull, splat(-step.forcing), error), pull);
      }
      const Vec g = mulAdd(mul(y, sub(splat(1), y)), pull, mul(sub(splat(1), rate), load(step.state + at)));
      store(step.state + at, g);
      store(step.outputs + at, mul(g, rate));
    }
  }
}

}  // namespace
}  // namespace pinna
