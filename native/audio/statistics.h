// Auditory statistics: a fixed-length summary of a sound's cepstra and spectro-temporal modulations.
#pragma once

#include "audio/cepstrum.h"
#include "core/workspace.h"

namespace pinna {

/// The mean and deviation of the cepstra and the deviation of their slopes, then the log mean magnitude of Gabor
/// filters at 6 rates by 4 spectral scales in 8 bands. Frames weigh by how close they come to the loudest.
class AuditoryStatistics {
 public:
  static constexpr int kRates = 6, kScales = 4, kGroups = 8;
  static constexpr int kSize = 3 * kCepstra + kRates * kScales * kGroups;

  void plan(Plan& plan, int mostFrames);
  /// `levels` is [frames × kBands], as maskedLevels leaves it. Writes kSize values.
  void measure(ConstFloats levels, float* statistics);

 private:
  void measureCepstra(ConstFloats levels, float* statistics);
  void measureModulations(ConstFloats levels, float* statistics);

  Floats weights_, cepstra_, ripples_;
};

}  // namespace pinna
