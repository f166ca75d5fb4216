#include "audio/acoustics.h"

#include "kernels/matrix.h"

namespace pinna {
namespace {

Bands colouring(const Acoustics& acoustics, Random& random) {
  const float slow = random.between(0, kTurn), fast = random.between(0, kTurn), bumps = random.between(2, 6);
  Bands gains{};
  for (int band = 0; band < kBands; band++) {
    const auto index = static_cast<float>(band);
    const float place = index / kBands;
    const float ripple = std::sin(slow + 1.3F * kTurn * place) + 0.6F * std::sin(fast + bumps * kTurn * place);
    const float outside = std::max({0.0F, acoustics.lowCut - index, index - acoustics.highCut});
    const float modes = random.between(-1, 1) * (1 - place) * 4 * acoustics.wet / (1 + acoustics.wet);
    gains[band] = fromDecibels(acoustics.tilt * place + acoustics.ripple * ripple + modes - 3 * outside);
  }
  return gains;
}

}  // namespace

const float* noiseFluctuation(int frame) {
  static const std::vector<float> table = [] {
    Random random(1);
    std::vector<float> samples(kFftSize + (kFluctuationFrames - 1) * kHop), power(size_t{kFluctuationFrames} * kBands);
    for (float& sample : samples) sample = random.between(-1, 1);
    Spectrum(Filterbank::kMel).process(samples, power.data());
    Bands mean{};
    addRows(power.data(), kFluctuationFrames, kBands, 1.0F / kFluctuationFrames, mean.data());
    for (size_t i = 0; i < power.size(); i++) power[i] /= mean[i % kBands];
    return power;
  }();
  return table.data() + static_cast<size_t>(frame % kFluctuationFrames) * kBands;
}

void reverberate(Floats buffer, const Acoustics& acoustics, Random& random) {
  const Bands gains = colouring(acoustics, random);
  const float damping = random.between(0, 1.2F);
  Bands keep{}, tail{};
  for (int band = 0; band < kBands; band++) {
    keep[band] = fromDecibels(-0.6F * (1 + damping * static_cast<float>(band) / kBands) / acoustics.reverbSeconds);
  }
  const int offset = random.below(kFluctuationFrames);
  for (int frame = 0; frame < static_cast<int>(buffer.size / kBands); frame++) {
    float* cells = buffer.row(frame, kBands);
    const float* fluctuation = noiseFluctuation(offset + frame);
    for (int band = 0; band < kBands; band++) {
      const float direct = cells[band] * gains[band];
      tail[band] = direct + keep[band] * (tail[band] - direct);
      cells[band] = direct + acoustics.wet * tail[band] * fluctuation[band];
    }
  }
}

std::pair<float, float> loudness(ConstFloats buffer) {
  const int frames = static_cast<int>(buffer.size / kBands);
  float peak = 0, total = 0;
  for (int frame = 0; frame < frames; frame++) {
    total += sumOf(buffer.row(frame, kBands));
    peak = std::max(peak, sumOf(buffer.row(frame, kBands)));
  }
  int first = 0, last = frames - 1;
  while (first < last && sumOf(buffer.row(first, kBands)) < 3e-4F * peak) first++;
  while (first < last && sumOf(buffer.row(last, kBands)) < 3e-4F * peak) last--;
  return {total / static_cast<float>(last - first + 1), peak};
}

}  // namespace pinna
