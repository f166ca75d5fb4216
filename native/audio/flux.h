// Spectral flux: how sharply the mel bands rise at each frame. Its peaks are the onsets of knocks, claps and beeps.
#pragma once

#include "audio/background.h"

namespace pinna {

struct FluxPeak {
  int frame;
  /// In dB: the power of the bands that rise, how far those rise, and how far all of the weighed bands rise together.
  float level, depth, attack;
  Bands spectrum;  // the amplitude that each band gains, scaled to length 1
  Bands weights;   // picks out the bands that rise
};

class Flux {
 public:
  /// `power` [frames × kBands] must outlive it. `background` [kBands] is the mean power of the noise under it.
  Flux(ConstFloats power, const float* background);

  /// The peaks that rise by `leastDepth` dB, the highest first. `window` frames are averaged on each side of a frame,
  /// and `bands` [kBands] weighs the bands.
  std::vector<FluxPeak> peaks(int window, const float* bands, float leastDepth) const;
  /// The frames for which a stroke lasts: up to the last, before frame `end`, at which the bands of `weights` hold
  /// `least` dB and stand above the noise. A dip of fewer than `longestDip` frames does not end it.
  int length(int onset, int end, const float* weights, float least, int longestDip) const;

 private:
  /// The mean power of `count` frames from `first` on, but no less than the noise can reach.
  Bands mean(int first, int count) const;
  Bands riseAt(int frame, int window) const;

  ConstFloats power_;
  int frames_;
  Bands floor_{};
};

}  // namespace pinna
