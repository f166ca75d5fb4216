#include "direction/steering.h"

#include "audio/spectrum.h"
#include "core/angles.h"
#include "core/error.h"
#include "direction/weights.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr float kSpeedOfSound = 343, kDegree = kTurn / 360;
constexpr int kStepsPerSample = 6;
constexpr float kStepsPerMetre = kStepsPerSample * kRate / kSpeedOfSound;
/// Microphones that lie within this many steps, 3 mm, of a line or a point count as on it.
constexpr float kThin = 0.003F * kStepsPerMetre;
/// A line cannot tell elevation, and takes the first, as most sounds come from a little above a robot.
constexpr std::array<float, 4> kElevations{15, 35, 55, 70};
/// A peak must be this many times the response of unrelated channels, and this share of a perfect source's.
constexpr float kLeastSignificance = 5, kLeastCoherence = 0.25F;
/// No direction is given if a second peak, at least kRivalDegrees away, reaches this share of the first.
constexpr float kRival = 0.95F;
constexpr int kRivalDegrees = 45;

}  // namespace

Steering::Steering(const std::vector<Position>& microphones) {
  require(!microphones.empty() && microphones.size() <= kMostMicrophones, "an array has 1 to 16 microphones");
  Position widest{};
  for (size_t a = 0; a < microphones.size(); a++) {
    for (size_t b = a + 1; b < microphones.size(); b++) {
      Position& baseline = baselines_.emplace_back();
      for (size_t axis = 0; axis < 3; axis++)
        baseline[axis] = (microphones[a][axis] - microphones[b][axis]) * kStepsPerMetre;
      const float length = std::hypot(baseline[0], baseline[1], baseline[2]);
      require(length <= 1.001F * kWidestMetres * kStepsPerMetre, "microphones may be at most 1 m apart");
      reach_ = std::max(reach_, static_cast<int>(length) + 3);
      if (std::hypot(baseline[0], baseline[1]) > std::hypot(widest[0], widest[1])) widest = baseline;
    }
  }
  const float width = std::hypot(widest[0], widest[1]);
  if (width < kThin) return;
  const bool line = std::all_of(baselines_.begin(), baselines_.end(), [&](const Position& baseline) {
    return std::abs(baseline[0] * widest[1] - baseline[1] * widest[0]) < kThin * width;
  });
  azimuths_ = line ? 181 : 360;
  if (line) first_ = std::abs(widest[0]) < 1e-3F * width ? -90 : std::atan(widest[1] / widest[0]) / kDegree;

  const int delays = 2 * reach_ + 1;
  memory_ = Workspace("the microphone array", [&](Plan& plan) {
    phases_ = plan.take(size_t{2} * kArrayBins, delays);
    correlations_ = plan.take(pairs(), delays);
  });
  for (size_t bin = 0; bin < kArrayBins; bin++) {
    for (int delay = 0; delay < delays; delay++) {
      const double phase = kPi * static_cast<double>(bin) / kArrayBins * (delay - reach_) / kStepsPerSample;
      phases_.row(2 * bin, delays)[delay] = static_cast<float>(std::cos(phase));
      phases_.row(2 * bin + 1, delays)[delay] = static_cast<float>(std::sin(phase));
    }
  }
}

float Steering::response(float azimuth, float elevation) const {
  const float flat = std::cos(elevation * kDegree);
  const Position toward{flat * std::cos(azimuth * kDegree), flat * std::sin(azimuth * kDegree),
                        std::sin(elevation * kDegree)};
  float sum = 0;
  for (size_t pair = 0; pair < pairs(); pair++) {
    const Position& baseline = baselines_[pair];
    const float delay =
        static_cast<float>(reach_) + baseline[0] * toward[0] + baseline[1] * toward[1] + baseline[2] * toward[2];
    // A parabola through the three nearest delays.
    const float nearest = std::floor(delay + 0.5F), off = delay - nearest;
    const float* at = correlations_.row(pair, 2 * reach_ + 1) + static_cast<int>(nearest);
    sum += at[0] + 0.5F * off * (at[1] - at[-1] + off * (at[1] + at[-1] - 2 * at[0]));
  }
  return sum;
}

std::optional<float> Steering::direction(ConstFloats cross, Evidence evidence) {
  if (azimuths_ == 0) return std::nullopt;
  multiply({cross.data, static_cast<int>(pairs()), 2 * kArrayBins}, phases_.data, 2 * reach_ + 1, correlations_.data);
  const bool line = azimuths_ < 360;
  std::array<float, 360> responses{};
  for (int index = 0; index < azimuths_; index++)
    for (size_t level = 0; level < (line ? 1 : kElevations.size()); level++)
      responses[index] = std::max(responses[index], response(first_ + static_cast<float>(index), kElevations[level]));
  const auto best = static_cast<int>(std::max_element(responses.begin(), responses.end()) - responses.begin());
  const float peak = responses[best], count = static_cast<float>(pairs());
  const float chance = std::sqrt(evidence.squares * count / 2);
  if (!(peak > std::max(kLeastSignificance * chance, kLeastCoherence * count * evidence.sum))) return std::nullopt;
  // A sound from straight above, like one signal on every channel, has no azimuth.
  if (!line && response(0, 90) >= peak) return std::nullopt;
  for (int turn = kRivalDegrees; turn <= 360 - kRivalDegrees; turn++) {
    const auto at = [&](int step) { return responses[(best + turn + step) % 360]; };
    if (at(0) > kRival * peak && at(0) >= at(-1) && at(0) >= at(1)) return std::nullopt;
  }
  return std::fmod(first_ + static_cast<float>(best) + 360, 360.0F);
}

}  // namespace pinna
