#include "audio/masking.h"

#include <array>

namespace pinna {

float peakOf(ConstFloats power) { return std::max(kSilence, kernels().rangeOf(power.data, power.size).high); }

float sumOf(const float* frame) {
  static const std::vector<float> ones(kBands, 1);
  return kernels().dot(frame, ones.data(), kBands);
}

void mask(const MelExcerpt& excerpt, Floats masked) {
  std::array<float, kBands> inverse{}, margin{};
  for (int band = 0; band < kBands; band++) {
    inverse[band] = 1 / (9 * (excerpt.background[band] + kSilence));
    // Low bands hold fewer bins, so their noise swings further.
    margin[band] = 2.1F - 0.6F * static_cast<float>(band) / kBands;
  }
  const int last = excerpt.frames() - 1;
  for (int frame = 0; frame <= last; frame++) {
    const float* before = excerpt.power.row(std::max(frame - 1, 0), kBands);
    const float* now = excerpt.power.row(frame, kBands);
    const float* after = excerpt.power.row(std::min(frame + 1, last), kBands);
    std::array<float, kBands + 2> ratios{};
    for (int band = 0; band < kBands; band++)
      ratios[band + 1] = (before[band] + now[band] + after[band]) * inverse[band];
    ratios.front() = ratios[1];
    ratios.back() = ratios[kBands];
    float* out = masked.row(frame, kBands);
    for (int band = 0; band < kBands; band++) {
      const float ratio = ratios[band] + ratios[band + 1] + ratios[band + 2];
      const float excess = ratio - margin[band];
      const float gain = (excess + std::abs(excess)) / (2 * ratio + 1e-6F);
      out[band] = now[band] * gain * gain;
    }
  }
}

void toLevels(ConstFloats power, float peak, float* levels) {
  const float range = kLevelDecibels / 10 * std::log(10.0F), floor = peak * std::exp(-range);
  kernels().logarithm(levels, power.data, floor, power.size);
  const float zero = std::log(floor), scale = 1 / range;
  for (size_t i = 0; i < power.size; i++) levels[i] = (levels[i] - zero) * scale;
}

void maskedLevels(const MelExcerpt& excerpt, Floats levels, float* maps) {
  mask(excerpt, levels);
  // When the mask leaves next to nothing, what is left is not blown up to full scale.
  const float peak = std::max(peakOf(levels), 0.01F * peakOf(excerpt.power));
  toLevels(levels, peak, levels.data);
  std::array<float, kBands> unmasked{};
  for (int frame = 0; frame < excerpt.frames(); frame++, maps += size_t{2} * kBands) {
    toLevels({excerpt.power.row(frame, kBands), kBands}, peak, unmasked.data());
    const float* kept = levels.row(frame, kBands);
    for (size_t band = 0; band < kBands; band++) {
      maps[2 * band] = kept[band];
      maps[2 * band + 1] = unmasked[band] - kept[band];
    }
  }
}

}  // namespace pinna
