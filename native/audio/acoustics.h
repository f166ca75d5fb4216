// Simulates a room and a microphone on mel power, which is many times cheaper than on samples.
#pragma once

#include "audio/background.h"
#include "core/random.h"

namespace pinna {

struct Acoustics {
  float tilt, ripple;     // dB across all bands, and the depth in dB of random bumps
  float lowCut, highCut;  // bands outside these fade by 3 dB each
  float reverbSeconds;    // to fall by 60 dB
  float wet;              // reverberant over direct power
};

inline float fromDecibels(float decibels) { return std::pow(10.0F, decibels / 10); }

constexpr int kFluctuationFrames = 512;

/// One frame [kBands] of white noise's mel power, divided by its mean. It gives a diffuse sound its random variation.
const float* noiseFluctuation(int frame);

/// Adds two powers with a random phase taken from `fluctuation`. The cross term has zero mean and is at most 2 √(a b).
inline float incoherentSum(float a, float b, float fluctuation) {
  const float phase = (fluctuation - 1) / (1 + std::abs(fluctuation - 1));
  return a + b + 2 * phase * std::sqrt(a * b);
}

/// Filters mel power [frames × kBands] in place, and adds a reverberant tail that decays faster in the high bands.
void reverberate(Floats buffer, const Acoustics& acoustics, Random& random);

/// Returns the mean and the peak power of a frame. The mean leaves out frames at either end that are 35 dB under the
/// peak.
std::pair<float, float> loudness(ConstFloats buffer);

}  // namespace pinna
