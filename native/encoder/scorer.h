// Pools one of the streaming encoder's embeddings over hops, and compares it with the taught sounds.
#pragma once

#include "convnet/pass.h"
#include "encoder/room.h"

namespace pinna {

/// Indices into a hop's outputs: the embedding's values, the activity logit that weighs the hop in a running average,
/// and the onset logit that resets that average.
struct Embedding {
  int first, size;
  int activity, onset;

  /// The outputs that a hop must have at least.
  int reach() const { return std::max({first + size, activity + 1, onset + 1}); }
};

/// Pools the foreground of a whole clip's outputs [hops × width], whose hops weigh as they do for a Scorer.
/// Writes its direction [size], of length 1, and returns its mean activity as a logit.
float poolForeground(const Embedding& embedding, ConstFloats outputs, size_t width, float* direction);

struct Head {
  Embedding embedding;
  int neighbours;          // how many of the bank's nearest entries are averaged
  bool behind;             // true for the background head, which pools the hops without activity
  float kept;              // the share of the pool that lasts from one hop to the next
  ConstFloats whitening;   // [size × size]
  ConstFloats prototypes;  // [size × count], whitened and of length 1
};

class Scorer {
 public:
  /// `bank` is a one-layer network whose filters are unit embeddings of untaught sounds. It gives the cosines to them
  /// of up to kBlockHops embeddings at once.
  Scorer(const Head& head, std::shared_ptr<const Network> bank);

  const Head& head() const { return head_; }
  /// The scores of one hop. src/engine/constants.ts names the columns. A foreground without activity gets only the
  /// first.
  size_t width() const { return kScoreCosines + count_; }
  /// Takes the outputs of up to kBlockHops hops and writes their scores. The rows of both are `stride` apart.
  void push(const float* outputs, size_t hops, size_t stride, Room& room, float* scores);

 private:
  /// Adds a hop to the pool, and returns whether the pool is worth comparing.
  bool pool(const float* outputs);

  Head head_;
  int count_, paddedCount_;
  std::shared_ptr<const Network> bank_;
  Pass bankPass_;
  Floats pool_, directions_, whitened_, cosines_;
  float weight_ = 0, activity_ = 0, onset_ = 0;
  Workspace memory_;
};

}  // namespace pinna
