// Muon (Jordan and others): momentum whose matrices are made orthogonal before each step.
#pragma once

#include "convnet/network.h"
#include "kernels/adam.h"

namespace pinna {

/// It moves the weights of the inner layers. Adam moves the biases, and the first and the last layer.
class Muon {
 public:
  void plan(Plan& plan, const Network& network);
  /// Takes step number `step`, from 0. A weight moves by about a fifth of `rate` under either rule.
  void update(Network& network, ConstFloats gradient, int step, float rate, float decay, int threads);
  /// All that a run needs to resume.
  std::vector<Floats> state() const { return {mean_, variance_}; }

 private:
  struct Scratch {
    Floats direction, next, gram, polynomial;
  };

  Floats mean_, variance_;
  std::vector<Scratch> scratch_;  // for each layer
};

}  // namespace pinna
