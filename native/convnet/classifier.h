// Fine-tunes a network to classify patches of spectrograms, by Adam on the cross-entropy (Niwa et al., section 3.1).
#pragma once

#include "convnet/shards.h"
#include "core/examples.h"
#include "kernels/adam.h"

namespace pinna {

/// The patches of the network's input size in a spectrogram, one every `stride` frames.
Examples patchesOf(const Network& network, ConstFloats spectrogram, int stride);
/// Replaces scores by their softmax.
void softmax(Floats scores);

struct ClassifierSettings {
  int stride, batch, threads;
};

/// Mean cross-entropy, and the share of patches that are right. Every class counts alike, however many patches it has.
struct Score {
  double loss, accuracy;
};

class ClassifierTrainer {
 public:
  /// Copies the spectrograms. The last `heldOut` of them are for validation only.
  ClassifierTrainer(Network& network, const Examples& spectrograms, Span<const int32_t> labels, size_t heldOut,
                    const ClassifierSettings& settings);

  /// One epoch in a new random order. Returns the score as it went.
  Score learn(float rate, Random& random);
  Score validate();
  /// Of the last batch.
  ConstFloats gradient() const { return shards_.gradient(); }

 private:
  struct Patch {
    ConstFloats values;
    int label;
    float weight;  // they sum to 1 over a set
  };

  std::vector<Patch> cut(size_t first, size_t end, Span<const int32_t> labels) const;
  Floats scorePatch(const Patch& patch, int shard);
  Score takeScore();

  Network& network_;
  ClassifierSettings settings_;
  int classes_;
  OwnedExamples spectrograms_;
  std::vector<Patch> training_, validation_;
  std::vector<Pass> passes_;
  std::array<Score, Shards::kCount> scores_{};
  Shards shards_;
  Adam adam_;
  Floats probabilities_;
  Workspace memory_;
};

}  // namespace pinna
