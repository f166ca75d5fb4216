// Runs one sequence through fixed weights from several initial Cs at once: prediction, scoring and recognition.
#pragma once

#include "mtrnn/unroll.h"

namespace pinna {

/// Create it on the stack: it holds a buffer of 128 kB. A small network and a short sequence, as in the checks made
/// while listening, need no other memory.
class MtrnnReplay {
 public:
  /// `starts`, at most SequenceGroup::kMost, is how many initial Cs each run tries.
  MtrnnReplay(const MtrnnShape& shape, const float* weights, ConstFloats sequence, int starts);

  /// `initialSlow` is [starts × slow]. Returns each start's error E.
  ConstFloats run(const float* initialSlow);
  /// Every node's output in the last run, IO first.
  const float* output(int start, int step) const { return unroll_.output(group_, start, step); }
  int steps() const { return group_.steps(); }

 private:
  SequenceGroup group_;
  MtrnnWeights weights_;
  Unroll unroll_;
  Floats errors_;
  Workspace memory_;
  alignas(Plan::kAlignment) std::array<std::byte, 1 << 17> spare_;
};

/// Recognition by Levenberg-Marquardt: moves `slow` to the initial Cs that predicts the sequence best, and returns
/// that error. The Jacobian comes from one nudged copy per Cs node, all run side by side.
float recognise(const MtrnnShape& shape, const float* weights, ConstFloats sequence, int iterations, Floats slow);

}  // namespace pinna
