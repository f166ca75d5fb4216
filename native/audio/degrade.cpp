#include "audio/degrade.h"

namespace pinna {
namespace {

constexpr int kLeadIn = 26;

}  // namespace

Floats degrade(ConstFloats power, const Conditions& conditions, ConstFloats noise, Random& random, Floats buffer,
               float* background) {
  buffer.fill(0);
  copy(power, buffer.row(kLeadIn, kBands));
  reverberate(buffer, conditions, random);
  const int frames = static_cast<int>(buffer.size / kBands), noiseFrames = static_cast<int>(noise.size / kBands);
  const auto [mean, peak] = loudness(buffer);

  int cursor = random.below(noiseFrames);
  const auto nextNoise = [&] { return noise.row(cursor++ % noiseFrames, kBands); };
  Bands estimate{};
  const int backgroundFrames = 30 + random.below(70);
  for (int i = 0; i < backgroundFrames; i++) kernels().addScaled(estimate.data(), nextNoise(), 1, kBands);
  const float gain =
      mean * fromDecibels(-conditions.snr) * static_cast<float>(backgroundFrames) / (sumOf(estimate.data()) + kSilence);
  for (int band = 0; band < kBands; band++)
    background[band] = estimate[band] * gain / static_cast<float>(backgroundFrames);

  const float faintest = peak * fromDecibels(-conditions.depth);
  const float tightness = 1 - conditions.slack;
  const int offset = random.below(kFluctuationFrames),
            loose = static_cast<int>(24 * conditions.slack * conditions.slack);
  int first = frames, last = 0;
  for (int frame = 0; frame < frames; frame++) {
    float* cells = buffer.row(frame, kBands);
    const float* noiseFrame = nextNoise();
    const float* fluctuation = noiseFluctuation(offset + frame);
    const float total = sumOf(cells);
    Bands share{};
    for (int band = 0; band < kBands; band++) {
      const float sound = cells[band];
      share[band] = sound / (sound + 2 * background[band] + kSilence);
      cells[band] = incoherentSum(sound, gain * noiseFrame[band], fluctuation[band]);
    }
    if (total >= peak || (total > faintest && sumOf(share.data()) >= 0.08F * kBands * tightness * tightness)) {
      first = std::min(first, frame);
      last = frame;
    }
  }
  first = std::max(0, std::min(first, last) - 1 - random.below(5 + loose));
  last = std::min(frames - 1, last + 2 + random.below(9 + loose));
  return buffer.slice(static_cast<size_t>(first) * kBands, static_cast<size_t>(last - first + 1) * kBands);
}

}  // namespace pinna
