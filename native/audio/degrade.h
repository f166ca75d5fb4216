// Augmentation on mel power: a copy of a sound through another microphone, in another room and over noise.
#pragma once

#include "audio/acoustics.h"

namespace pinna {

struct Conditions : Acoustics {
  float snr;    // dB, over the sound's length
  float depth;  // dB under the loudest frame at which the sound counts as over
  float slack;  // 0 cuts close to what stands out of the noise; 1 keeps all of the sound and more
};

/// Frames that `degrade` may add to a sound: a lead-in and the reverberation's tail.
constexpr int kDegradeMargin = 64;

/// `noise` is mel power, looped as needed. `buffer` has space for the sound and kDegradeMargin more frames.
/// Writes `background` [kBands] as a listener would estimate it, and returns the audible part of `buffer`.
Floats degrade(ConstFloats power, const Conditions& conditions, ConstFloats noise, Random& random, Floats buffer,
               float* background);

}  // namespace pinna
