// Fine-tunes an encoder so that two takes of one source lie closer than takes of different sources (InfoNCE).
#pragma once

#include "convnet/shards.h"
#include "core/examples.h"
#include "kernels/adam.h"

namespace pinna {

struct ContrastiveSettings {
  int pairs;  // in a batch
  int headWidth, headOutputs;
  float temperature;
  float kinship;  // the share of each target that goes to other sources of the same family
  float weightDecay;
  int threads;
};

class ContrastiveTrainer {
 public:
  ContrastiveTrainer(Network& encoder, const ContrastiveSettings& settings, Random& random);

  /// The loss of a batch in which examples 2i and 2i + 1 are takes of one source, of family `families[i]`.
  /// Leaves the encoder's gradient in `gradient()`.
  float evaluate(const Examples& batch, Span<const int32_t> families);
  ConstFloats gradient() const { return shards_.gradient(); }
  /// One Adam step on the gradient of the last batch.
  void update(float rate);

  /// Everything that a run needs to resume, with `setSteps`.
  std::vector<Floats> state() const;
  void setSteps(int steps) { encoderAdam_.steps = headAdam_.steps = steps; }

 private:
  void standardise();
  void standardiseBackward();
  float contrast(ConstFloats outputs, Span<const int32_t> families);

  Network& encoder_;
  ContrastiveSettings settings_;
  int count_, width_;  // examples in a batch, and the encoder's outputs
  Network head_;       // a projection that only the loss sees; the batch is its time axis
  std::vector<Pass> passes_;
  Pass headPass_;
  Shards shards_;
  Backward headBackward_;
  Adam encoderAdam_, headAdam_;
  Floats headTransposed_, codes_, codeGradients_, scales_;
  Floats directions_, directionsTransposed_, norms_, similarities_, outputGradients_;
  Workspace memory_;
};

}  // namespace pinna
