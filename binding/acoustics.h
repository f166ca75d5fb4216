#pragma once

#include "audio/acoustics.h"
#include "values.h"

namespace pinna::binding {

inline Acoustics readAcoustics(const Value& given) {
  return {given["tilt"].real(-60, 60),      given["ripple"].real(0, 30),           given["lowCut"].real(0, kBands),
          given["highCut"].real(0, kBands), given["reverbSeconds"].real(0.01, 10), given["wet"].real(0, 100)};
}

}  // namespace pinna::binding
