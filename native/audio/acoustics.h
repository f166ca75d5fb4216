// What a room and a microphone do to a sound, worked on mel power, which is many times cheaper than on samples.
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

constexpr int kGrainFrames = 512;

/// A frame of white noise's mel power over its mean: how any diffuse sound flickers from cell to cell.
const float* grain(int frame);

/// Two powers added with a phase drawn from `flicker`: the cross term has zero mean and is at most 2 √(a b).
inline float incoherentSum(float a, float b, float flicker) {
  const float phase = (flicker - 1) / (1 + std::abs(flicker - 1));
  return a + b + 2 * phase * std::sqrt(a * b);
}

/// Colours the frames in place, and adds a tail that decays faster in the high bands.
void reverberate(Floats room, const Acoustics& acoustics, Random& random);

/// The mean power of the frames from the first to the last within 35 dB of the loudest, and the loudest's.
std::pair<float, float> loudness(ConstFloats room);

}  // namespace pinna
