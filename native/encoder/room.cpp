#include "encoder/room.h"

#include "kernels/kernels.h"

namespace pinna {
namespace {

constexpr int kHidden = 32, kUpdates = 3;
constexpr CdSettings kLearning{1, 0.004F};
/// Each visible vector is scaled to this root mean square. The RBM's own σ is 1.
constexpr float kDeviation = 1.5F;

void scaleInto(ConstFloats from, float* to) {
  const float squares = kernels().dot(from.data, from.data, from.size) / static_cast<float>(from.size);
  const float scale = kDeviation / std::sqrt(squares + 1e-20F);
  for (size_t i = 0; i < from.size; i++) to[i] = scale * from[i];
}

}  // namespace

Room::Room(int size)
    : rbm_({size, kHidden, true}, kBatch), memory_("the room model", [&](Plan& plan) {
        sum_ = plan.take(size);
        waiting_ = plan.take(kWaiting, size);
        remembered_ = plan.take(kRemembered, size);
        batch_ = plan.take(kBatch, size);
      }) {
  rbm_.randomise(random_, 0.01F);
}

void Room::hear(const float* embedding, int taught) {
  const int64_t chunk = hops_ / kChunkHops;
  if (taught > 0) taughtAt_ = hops_;
  for (int64_t back = 1; back <= std::min<int64_t>(kWaiting, chunk); back++) {
    if ((chunk - back + 1) * kChunkHops > hops_ + 1 - taught) usable_.at((chunk - back) % kWaiting) = false;
  }
  kernels().addScaled(sum_.data, embedding, 1, size());
  if (++hops_ % kChunkHops != 0) return;
  const size_t slot = chunk % kWaiting;
  if (usable_.at(slot)) {
    copy({waiting_.row(slot, size()), size()}, remembered_.row(learned_++ % kRemembered, size()));
    learn();
  }
  usable_.at(slot) = taughtAt_ < hops_ - kChunkHops && allFinite(sum_);
  scaleInto(sum_, waiting_.row(slot, size()));
  sum_.fill(0);
}

/// Each batch holds the newest chunk, and others from the last half minute, the recent ones more often.
void Room::learn() {
  const auto held = static_cast<float>(std::min<int64_t>(learned_, kRemembered));
  for (int update = 0; update < kUpdates; update++) {
    for (int row = 0; row < kBatch; row++) {
      const auto age = row == 0 ? 0 : static_cast<int64_t>(held * random_.uniform() * random_.uniform());
      copy({remembered_.row((learned_ - 1 - age) % kRemembered, size()), size()}, batch_.row(row, size()));
    }
    rbm_.learn(batch_, kLearning, random_);
  }
}

float Room::familiarity(const float* direction) {
  const Floats visible = batch_.slice(0, size()), reconstruction = batch_.slice(size(), size());
  scaleInto({direction, size()}, visible.data);
  rbm_.reconstruct(visible, reconstruction.data);
  const Kernels& k = kernels();
  const float lengths =
      k.dot(visible.data, visible.data, size()) * k.dot(reconstruction.data, reconstruction.data, size());
  return learned_ == 0 ? 0 : k.dot(visible.data, reconstruction.data, size()) / std::sqrt(lengths + 1e-20F);
}

}  // namespace pinna
