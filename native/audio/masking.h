// A soft mask that suppresses a sound's background, and log levels that do not depend on gain.
#pragma once

#include "audio/spectrum.h"

namespace pinna {

/// Band power below this counts as digital silence. It lies far under one step of 24-bit audio.
constexpr float kSilence = 1e-15F;
constexpr float kLevelDecibels = 60;

/// A stretch of mel power and the steady noise that it was heard over.
struct MelExcerpt {
  ConstFloats power;        // [frames × kBands]
  const float* background;  // [kBands]

  int frames() const { return static_cast<int>(power.size / kBands); }
};

/// Scales each cell by how far its 3 × 3 neighbourhood stands above the background. Writes [frames × kBands].
void mask(const MelExcerpt& excerpt, Floats masked);

/// Maps power to levels: 1 at `peak`, 0 at kLevelDecibels below it and under.
void toLevels(ConstFloats power, float peak, float* levels);

/// The excerpt encoder's input, [frames × kBands × 2]: the masked sound's level, and how much the mask took away,
/// so that the encoder can tell a quiet band from one that noise covers. Leaves the first of the two in `levels` as
/// well.
void maskedLevels(const MelExcerpt& excerpt, Floats levels, float* maps);

/// The largest value, and at least kSilence.
float peakOf(ConstFloats power);
/// The sum of one frame's kBands values.
float sumOf(const float* frame);

}  // namespace pinna
