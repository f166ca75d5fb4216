// Mixes sounds into a scene on mel power, and measures how audible each one is in each hop.
#pragma once

#include "audio/acoustics.h"
#include "audio/normaliser.h"

namespace pinna {

struct Track {
  Acoustics acoustics;
  int at;          // the frame of the scene at which it begins; negative if it began earlier
  float decibels;  // its mean power while it sounds
  ConstFloats power;
};

struct Microphone {
  float hiss;             // dB, of its own white noise
  float compression;      // of automatic gain: 0 for none, 1 for a level that never changes
  const float* response;  // [kBands] gains in power
};

struct Scene {
  Floats power;    // [hops × kHopFrames × kBands]
  Floats audible;  // [tracks × hops] the cells that a track has to itself, counting shared ones by their share squared
  Floats loudness;  // [tracks × hops] its summed power
};

/// The scene's arrays must be zero.
void mix(const std::vector<Track>& tracks, const Microphone& microphone, Random& random, const Scene& scene);

}  // namespace pinna
