// Pools one of the streaming encoder's embeddings over hops, and compares it with the taught sounds.
#pragma once

#include "convnet/pass.h"

namespace pinna {

struct Head {
  int first, size;         // where its embedding lies in a hop's outputs
  int activity, onset;     // where the logits lie that weigh a hop and that empty the pool
  int neighbours;          // of the bank, that count
  bool behind;             // whether it pools the hops without activity
  float kept;              // the share of the pool that lasts from one hop to the next
  ConstFloats whitening;   // [size × size]
  ConstFloats prototypes;  // [size × count], whitened and of length 1
};

class Scorer {
 public:
  /// A row of scores holds the pooled hops' mean activity as a logit, the pool's mean cosine to the nearest of the
  /// bank, its cosine to each prototype, and its direction. A foreground without activity gets only the first.
  static constexpr int kCosines = 2;

  /// `bank` is a dense layer whose filters are directions of other sounds. It must outlive the scorer.
  Scorer(const Head& head, const Network& bank);

  int count() const { return static_cast<int>(head_.prototypes.size / head_.size); }
  size_t width() const { return kCosines + count() + head_.size; }
  /// The outputs that a hop must have at least.
  size_t reach() const { return std::max({head_.first + head_.size, head_.activity + 1, head_.onset + 1}); }
  /// Takes one hop's outputs and writes width() scores, which must be zero.
  void push(const float* outputs, float* scores);

 private:
  Head head_;
  Pass bank_;
  Floats pool_, whitened_, nearness_;
  float weight_ = 0, activity_ = 0, onset_ = 0;
  Workspace memory_;
};

}  // namespace pinna
