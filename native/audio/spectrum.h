// The short-time power spectrum of 16 kHz mono audio, through a filterbank.
#pragma once

#include <vector>

#include "core/span.h"
#include "kernels/kernels.h"

namespace pinna {

enum class Filterbank {
  kMel,        // kBands triangles of height 1 from 50 Hz on the HTK scale; a 25 ms Hann window
  kGammatone,  // kBands fourth-order gammatone responses from 50 Hz on the ERB scale; the same window
  kBins,       // all 257 bins; a 512-point Hamming window
  kHannBins,   // all 257 bins; the 25 ms Hann window
};

/// Frame t covers the 512 samples from t × kHop on. The output does not depend on how the input is chunked.
class Spectrum {
 public:
  explicit Spectrum(Filterbank filterbank);

  int bands() const { return plan_.bands; }
  /// How many frames `process` will write for this many more samples.
  size_t framesFor(size_t samples) const;
  /// Writes power [framesFor(samples.size) × bands].
  void process(ConstFloats samples, float* power);

 private:
  SpectrumPlan plan_;
  std::vector<float> pending_;
  size_t held_ = 0;
};

}  // namespace pinna
