// Trains the streaming encoder by distillation: at each hop of a mixed scene, its targets are the teachers' outputs for
// the unmixed sounds.
#pragma once

#include "convnet/muon.h"
#include "convnet/shards.h"
#include "core/examples.h"
#include "encoder/stream.h"

namespace pinna {

struct DistillationSettings {
  /// How many outputs each head has. The last head's are logits under cross-entropy; the others' loss is squared error.
  std::vector<int> heads;
  float weightDecay;
  int threads;
};

class Distillation {
 public:
  Distillation(Network network, const DistillationSettings& settings);

  /// `batch` holds three arrays for each scene: its mel power, its targets [hops × outputs] and the weight of each
  /// head's loss [hops × heads]. If `rounded`, weights and activations have 8 bits, and the gradient passes through the
  /// rounding. Returns each head's loss a hop, and leaves the gradient of their sum in `gradient()`.
  std::vector<float> evaluate(const Examples& batch, bool rounded);
  ConstFloats gradient() const { return shards_.gradient(); }
  void update(float rate);

  const Network& network() const { return network_; }
  /// Everything that a run needs to resume, with `setSteps`.
  std::vector<Floats> state() const;
  void setSteps(int steps) { steps_ = steps; }

 private:
  struct Worker {
    Pass pass;
    Floats maps, gradients, losses;
  };

  void compare(ConstFloats outputs, ConstFloats targets, ConstFloats weights, float scale, Worker& worker) const;

  Network network_;
  DistillationSettings settings_;
  std::vector<Worker> workers_;  // one for each shard
  Shards shards_;
  Muon muon_;
  Floats exact_;  // the weights, while the network holds rounded ones
  int steps_ = 0;
  Workspace memory_;
};

}  // namespace pinna
