#include "audio/cepstrum.h"

#include "core/angles.h"
#include "kernels/matrix.h"

namespace pinna {

void cepstra(ConstFloats levels, float* coefficients) {
  static const std::vector<float> basis = [] {
    std::vector<float> cosines;
    for (int band = 0; band < kBands; band++) {
      for (int k = 0; k < kCepstra; k++) {
        cosines.push_back(
            static_cast<float>(std::sqrt((k == 0 ? 1.0 : 2.0) / kBands) * std::cos(kPi * k * (band + 0.5) / kBands)));
      }
    }
    return cosines;
  }();
  multiply({levels.data, static_cast<int>(levels.size / kBands), kBands}, basis.data(), kCepstra, coefficients);
}

void mfcc(ConstFloats power, Floats scratch, float* coefficients) {
  kernels().logarithm(scratch.data, power.data, 1e-8F * peakOf(power), power.size);
  for (float& level : scratch) level *= 10 / std::log(10.0F);
  cepstra(scratch, coefficients);
}

void smoothSequence(ConstFloats coefficients, int first, int width, int span, float* sequence) {
  const int frames = static_cast<int>(coefficients.size / kCepstra);
  for (int frame = 0; frame < frames; frame++, sequence += width) {
    const int from = std::max(0, frame - span / 2), end = std::min(frames, frame + span - span / 2);
    std::fill_n(sequence, width, 0.0F);
    for (int t = from; t < end; t++) {
      const float* row = coefficients.row(t, kCepstra) + first;
      for (int i = 0; i < width; i++) sequence[i] += row[i] / static_cast<float>(end - from);
    }
  }
}

}  // namespace pinna
