// A model of steady noise, and how far a frame stands out from it.
#pragma once

#include <array>

#include "audio/masking.h"

namespace pinna {

using Bands = std::array<float, kBands>;

/// The log of each band's power, averaged over its neighbours in these three successive frames.
Bands smoothedLevels(const float* before, const float* now, const float* after);

/// Each band's mean power, and the mean and variance of its smoothed level. Bands that swing on their own,
/// as under wind or a wandering motor, count for less.
class Background {
 public:
  /// Averages the frame in. It weighs as one of all frames so far, or of the last `memory` if those are fewer.
  void learn(const float* power, const Bands& levels, float memory);
  /// The mean over bands of how many deviations each lies beyond the noise's usual swing.
  float salience(const Bands& levels) const;
  /// The mean over bands of the level above the noise's, in nepers; negative when it is quieter.
  float excess(const Bands& levels) const;
  /// The median over bands of the level's variance: about 0.1 for any steady noise.
  float swing() const;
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

/// A frame this salient starts a sound, and one this salient keeps it going.
constexpr float kOnsetSalience = 0.45F, kSustainSalience = 0.15F;
/// Frames kept before and after a sound, for its faint edges.
constexpr int kLeadFrames = 3, kTailFrames = 6;

/// The salience that counts as part of a sound that peaks at `peak`: beside a clear sound, blips do not.
inline float strongSalience(float peak) { static const float least = getenv("LEAST") ? atof(getenv("LEAST")) : 0.3F; return std::clamp(0.2F * peak, least, 1.5F); }

/// From the first strong frame to the last, and outward while the sound is sustained. Empty if none is strong.
Stretch salientStretch(ConstFloats saliences);

/// A frame with this share of the loudest's power is too faint to belong to the sound.
constexpr float kInaudible = 3e-5F;

}  // namespace pinna
