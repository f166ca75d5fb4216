#include "audio/background.h"

namespace pinna {

Bands smoothedLevels(const float* before, const float* now, const float* after) {
  std::array<float, kBands + 2> sums{};
  for (int band = 0; band < kBands; band++) sums[band + 1] = before[band] + now[band] + after[band];
  sums.front() = sums[1];
  sums.back() = sums[kBands];
  Bands levels{};
  for (int band = 0; band < kBands; band++) levels[band] = sums[band] + sums[band + 1] + sums[band + 2];
  kernels().logarithm(levels.data(), levels.data(), kSilence, kBands);
  return levels;
}

void Background::learn(const float* power, const Bands& levels, float memory) {
  frames_ = std::min(frames_ + 1, memory);
  const float rate = 1 / frames_;
  for (int band = 0; band < kBands; band++) {
    const float step = levels[band] - mean_[band];
    power_[band] += rate * (power[band] - power_[band]);
    mean_[band] += rate * step;
    variance_[band] = (1 - rate) * (variance_[band] + rate * step * step);
  }
}

float Background::salience(const Bands& levels) const {
  constexpr float kUsualDeviations = 2, kLeastVariance = 0.04F;
  Bands beyond{};
  for (int band = 0; band < kBands; band++) {
    const float score = (levels[band] - mean_[band]) / std::sqrt(variance_[band] + kLeastVariance) - kUsualDeviations;
    beyond[band] = score + std::abs(score);
  }
  return sumOf(beyond.data()) / (2 * kBands);
}

float Background::excess(const Bands& levels) const { return (sumOf(levels.data()) - sumOf(mean_.data())) / kBands; }

float Background::medianVariance() const {
  Bands sorted = variance_;
  std::nth_element(sorted.begin(), sorted.begin() + kBands / 2, sorted.end());
  return sorted[kBands / 2];
}

Stretch salientStretch(ConstFloats saliences) {
  constexpr int kReach = 8;  // frames that a sustained edge may skip
  const int frames = static_cast<int>(saliences.size);
  const float strong = strongSalience(*std::max_element(saliences.begin(), saliences.end()));
  Stretch sound{0, frames};
  while (sound.length() > 0 && saliences[sound.first] < strong) sound.first++;
  while (sound.length() > 0 && saliences[sound.end - 1] < strong) sound.end--;
  if (sound.length() == 0) return sound;
  const float sustained = strong / 3;
  for (int t = sound.first; t >= 0 && t > sound.first - kReach; t--) {
    if (saliences[t] > sustained) sound.first = t;
  }
  for (int t = sound.end; t < frames && t < sound.end + kReach; t++) {
    if (saliences[t] > sustained) sound.end = t + 1;
  }
  return sound;
}

}  // namespace pinna
