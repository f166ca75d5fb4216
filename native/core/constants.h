// Numbers that C++ and TypeScript must agree on. src/engine/constants.ts defines and explains them.
#pragma once

namespace pinna {

constexpr int kRate = PINNA_RATE;
constexpr int kHop = PINNA_HOP;
constexpr int kFftSize = PINNA_FRAME;
constexpr int kBands = PINNA_BANDS;
constexpr int kHopFrames = PINNA_HOP_FRAMES;
constexpr int kArrayBins = PINNA_ARRAY_BINS;
constexpr int kModes = PINNA_NOTE_MODES;

}  // namespace pinna
