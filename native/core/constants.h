// Numbers that C++ and TypeScript must agree on. src/engine/constants.ts defines and explains them.
#pragma once

namespace pinna {

constexpr int kRate = PINNA_RATE;
constexpr int kHop = PINNA_HOP;
constexpr int kFftSize = PINNA_FRAME;
constexpr int kBands = PINNA_BANDS;
constexpr int kHopFrames = PINNA_HOP_FRAMES;
constexpr int kPrimingFrames = PINNA_PRIMING_FRAMES;
constexpr int kBlockHops = PINNA_BLOCK_HOPS;
constexpr int kScoreActivity = PINNA_SCORE_ACTIVITY;
constexpr int kScoreBankCosine = PINNA_SCORE_BANK_COSINE;
constexpr int kScoreFamiliarity = PINNA_SCORE_FAMILIARITY;
constexpr int kScoreCosines = PINNA_SCORE_COSINES;
constexpr int kArrayBins = PINNA_ARRAY_BINS;
constexpr int kModes = PINNA_NOTE_MODES;

}  // namespace pinna
