// Cepstral coefficients, and the first paper's MFCC sequences.
#pragma once

#include "audio/masking.h"

namespace pinna {

constexpr int kCepstra = 20;

/// Coefficients 0 to kCepstra - 1 of the orthonormal DCT-II of each frame: [frames × kBands] to [frames × kCepstra].
void cepstra(ConstFloats levels, float* coefficients);

/// MFCCs of mel power in decibels, floored 80 dB under the peak as librosa does. `scratch` is as large as `power`.
void mfcc(ConstFloats power, Floats scratch, float* coefficients);

/// Takes `width` coefficients from `first` on, averages `span` frames around each, and writes [frames × width].
void smoothSequence(ConstFloats coefficients, int first, int width, int span, float* sequence);

}  // namespace pinna
