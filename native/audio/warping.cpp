#include "audio/warping.h"

#include "audio/background.h"
#include "audio/cepstrum.h"
#include "core/workspace.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr float kSilentPower = 3e-5F;
/// The share of the mean cepstrum that is taken off, as it holds the microphone and the room but also the vowel.
constexpr float kMeanRemoved = 0.5F;
/// The cost of stretching either word by a step.
constexpr float kWarpPenalty = 18;

/// Writes [steps × kCepstra]. `scratch` holds twice the word's power.
void liftered(ConstFloats power, const Bands& noise, Floats scratch, Floats cepstra) {
  const int steps = static_cast<int>(power.size / kBands);
  for (size_t i = 0; i < power.size; i++) scratch[i] = power[i] + noise[i % kBands];
  mfcc(scratch.slice(0, power.size), scratch.slice(power.size, power.size), cepstra.data);
  std::array<float, kCepstra> centre{};
  addRows(cepstra.data, steps, kCepstra, kMeanRemoved / static_cast<float>(steps), centre.data());
  for (int k = 0; k < kCepstra; k++) {
    // Higher cepstra vary less, and count for more so that they have a say.
    const float lifter = k == 0 ? 0.7F : std::pow(static_cast<float>(k), 0.8F);
    for (int step = 0; step < steps; step++) {
      float& value = cepstra.row(step, kCepstra)[k];
      value = (value - centre.at(k)) * lifter;
    }
  }
}

}  // namespace

float warpedDistance(const MelExcerpt& one, const MelExcerpt& other) {
  Floats scratch, a, b, costs;
  const Workspace memory("comparing words", [&](Plan& plan) {
    scratch = plan.take(2 * std::max(one.power.size, other.power.size));
    a = plan.take(one.frames(), kCepstra);
    b = plan.take(other.frames(), kCepstra);
    costs = plan.take(other.frames() + 1);
  });
  Bands noise{};
  for (int band = 0; band < kBands; band++)
    noise[band] = std::max(one.background[band], other.background[band]) + kSilentPower;
  liftered(one.power, noise, scratch, a);
  liftered(other.power, noise, scratch, b);
  costs.fill(INFINITY);
  for (int i = 0; i < one.frames(); i++) {
    float diagonal = i == 0 ? 0 : INFINITY;
    for (int j = 1; j <= other.frames(); j++) {
      std::array<float, kCepstra> difference{};
      for (int k = 0; k < kCepstra; k++) difference.at(k) = a.row(i, kCepstra)[k] - b.row(j - 1, kCepstra)[k];
      const float distance = std::sqrt(kernels().dot(difference.data(), difference.data(), kCepstra));
      const float cost = distance + std::min(diagonal + distance, std::min(costs[j], costs[j - 1]) + kWarpPenalty);
      diagonal = costs[j];
      costs[j] = cost;
    }
  }
  return costs[other.frames()] / static_cast<float>(one.frames() + other.frames());
}

}  // namespace pinna
