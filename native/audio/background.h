// A model of steady noise, and how far a frame stands out from it.
#pragma once

#include <array>

#include "audio/masking.h"

namespace pinna {

using Bands = std::array<float, kBands>;

/// The log of each band's power, averaged over its neighbours in these three successive frames.
Bands smoothedLevels(const float* before, const float* now, const float* after);

/// Each band's mean power, and the mean and variance of its smoothed level. Bands that fluctuate,
/// as under wind or a wandering motor, count for less.
class Background {
 public:
  /// Updates the running averages with one frame [kBands]. `memory` is their longest time constant, in frames.
  void learn(const float* power, const Bands& levels, float memory);
  /// The mean over bands of the frame's z-score minus 2, with negative values counted as 0.
  float salience(const Bands& levels) const;
  /// The mean over bands of the level above the noise's, in nepers; negative when it is quieter.
  float excess(const Bands& levels) const;
  /// The median over bands of the level's variance: about 0.1 for any steady noise.
  float medianVariance() const;
  const Bands& power() const { return power_; }

 private:
  Bands power_{}, mean_{}, variance_{};
  float frames_ = 0;
};

/// Frames from `first` up to `end`.
struct Stretch {
  int first, end;

  int length() const { return end - first; }
};

/// Frames kept before and after a sound, for its faint edges.
constexpr int kLeadFrames = 3, kTailFrames = 6;

/// The least salience of a strong frame, in a sound whose highest is `peak`. A clear sound thus excludes small blips.
inline float strongSalience(float peak) { return std::clamp(0.2F * peak, 0.25F, 2.0F); }

/// From the first strong frame to the last, and outward while the sound is sustained. Empty if none is strong.
Stretch salientStretch(ConstFloats saliences);

/// A sound may begin or end too faintly for any one frame to tell. `excess(i)` is the level, in nepers over the
/// background, of the frame i away from its edge. Returns how many frames to add to the sound: the run whose levels
/// pass `least` by the most in total.
template <class Excess>
int faintEdge(int available, float least, Excess excess) {
  constexpr int kLongest = 130;
  constexpr float kLeastSum = 1;
  float sum = 0, best = kLeastSum;
  int length = 0;
  for (int away = 0; away < std::min(available, kLongest); away++) {
    sum += std::min(excess(away), 3 * least) - least;
    if (sum <= best) continue;
    best = sum;
    length = away + 1;
  }
  return length;
}

/// A frame with this share of the loudest's power is too faint to belong to the sound.
constexpr float kInaudible = 3e-5F;

}  // namespace pinna
