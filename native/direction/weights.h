// Time-frequency weights for SRP-PHAT, which favour onsets and the bands of the expected sound.
#pragma once

#include "core/constants.h"
#include "core/span.h"

namespace pinna {

/// An array's bins are 62.5 Hz wide, from 0 Hz on. Spectra are compared in bands of this many bins.
constexpr int kBandBins = 4, kArrayBands = kArrayBins / kBandBins;

/// From `power` [bins × frames], writes the share of each band and frame that a sound with the `expected` spectrum
/// accounts for, from 0 to 1. All are 1 if nothing is expected.
void explainCells(ConstFloats power, ConstFloats expected, Floats shares);

/// Writes a weight for each frame of one bin's power. The first six frames get 0, as they only set the earlier level.
void weighCells(ConstFloats power, float background, const float* shares, float* weights);

}  // namespace pinna
