// The MTRNN's learning (weights and each sequence's initial Cs) and its recognition by gradient (Cs only).
#pragma once

#include "kernels/adam.h"
#include "mtrnn/unroll.h"

namespace pinna {

struct MtrnnLearning {
  bool adam;         // else the paper's plain gradient descent, equation 8
  float weightRate;  // 0 holds the weights still, which is recognition
  float slowRate;
  int threads;
};

class MtrnnLearner {
 public:
  /// Copies the sequences, `weights` [nodes × nodes] and `initialSlow` [sequences × slow].
  MtrnnLearner(const MtrnnShape& shape, const Examples& sequences, const float* weights, const float* initialSlow,
               const MtrnnLearning& settings);

  /// Runs every sequence forward and backward. Returns the summed error E.
  double evaluate();
  /// Returns the error before the last epoch's update. Throws if anything is no longer finite.
  double learn(int epochs);

  const MtrnnShape& shape() const { return shape_; }
  const MtrnnWeights& weights() const { return weights_; }
  ConstFloats initialSlow() const { return slow_; }
  /// Of the last `evaluate`; the first is laid out as MtrnnWeights::forward.
  ConstFloats weightGradient() const { return weightGradients_.slice(0, weights_.forward.size); }
  ConstFloats slowGradient() const { return slowGradient_; }

 private:
  void descend(Adam& adam, Floats values, ConstFloats gradient, float rate) const;

  MtrnnShape shape_;
  MtrnnLearning settings_;
  std::vector<SequenceGroup> groups_;
  std::vector<Unroll> unrolls_;  // one per thread
  MtrnnWeights weights_;
  Floats slow_, slowGradient_, errors_;
  Floats weightGradients_;  // one per group, summed in order, so that threads do not change the result
  Adam weightAdam_, slowAdam_;
  Workspace memory_;
};

}  // namespace pinna
