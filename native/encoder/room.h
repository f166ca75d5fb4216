// The room model: an RBM that learns the room's usual sounds online, by CD-1 on the foreground embedding.
#pragma once

#include <array>

#include "core/constants.h"
#include "rbm/rbm.h"

namespace pinna {

/// It learns from means over half a second, some seconds late, so that a sound is never judged by its own beginning.
class Room {
 public:
  explicit Room(int size);

  size_t size() const { return sum_.size; }
  /// Takes one hop's embedding. The last `taught` hops, this one included, held a taught sound and are never learned.
  void hear(const float* embedding, int taught);
  /// The cosine between a direction and its reconstruction: near 1 for a sound that is common in the room, near 0 for
  /// anything new.
  float familiarity(const float* direction);

 private:
  static constexpr int kChunkHops = kBlockHops, kWaiting = 5, kRemembered = 64, kBatch = 4;

  void learn();

  Rbm rbm_;
  Random random_{1};
  Floats sum_, waiting_, remembered_, batch_;
  std::array<bool, kWaiting> usable_{};
  int64_t hops_ = 0, learned_ = 0, taughtAt_ = -kChunkHops;
  Workspace memory_;
};

}  // namespace pinna
