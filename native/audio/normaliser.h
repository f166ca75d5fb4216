// The streaming encoder's input: mel power on scales that depend neither on gain nor on what comes later.
#pragma once

#include "audio/background.h"

namespace pinna {

class Normaliser {
 public:
  /// Log power against the running peak of all bands, against the band's noise floor, and against its running mean.
  static constexpr int kMaps = 3;

  /// Takes [frames × kBands] and writes [frames × kBands × kMaps].
  void process(ConstFloats power, float* maps);

 private:
  Bands floor_{}, mean_{};  // in nepers, and as power
  float peak_ = 0;          // as power
  float frames_ = 0;        // so far, up to the running mean's time constant
};

}  // namespace pinna
