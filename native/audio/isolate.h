// Finds the sound in a clip, and the background around it.
#pragma once

#include "audio/background.h"

namespace pinna {

struct Isolated {
  int first, end;    // frames
  Bands background;  // zero if the clip shows none: it is cut close, or it is one steady sound
  float salience;    // of the sound's peak over that background, if there is one
};

/// `power` is a clip's mel power, [frames × kBands].
Isolated isolate(ConstFloats power);

}  // namespace pinna
