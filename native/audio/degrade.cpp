#include "audio/degrade.h"

#include <array>

#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr int kLeadIn = 26;
constexpr int kGrainFrames = 512;

float fromDecibels(float decibels) { return std::pow(10.0F, decibels / 10); }

/// White noise's mel power over its mean: how any diffuse sound flickers from cell to cell.
const float* grain(int frame) {
  static const std::vector<float> table = [] {
    Random random(1);
    std::vector<float> samples(kFftSize + (kGrainFrames - 1) * kHop), power(size_t{kGrainFrames} * kBands);
    for (float& sample : samples) sample = random.between(-1, 1);
    Spectrum(Filterbank::kMel).process(samples, power.data());
    Bands mean{};
    addRows(power.data(), kGrainFrames, kBands, 1.0F / kGrainFrames, mean.data());
    for (size_t i = 0; i < power.size(); i++) power[i] /= mean[i % kBands];
    return power;
  }();
  return table.data() + static_cast<size_t>(frame % kGrainFrames) * kBands;
}

Bands colouring(const Conditions& conditions, Random& random) {
  const float slow = random.between(0, kTurn), fast = random.between(0, kTurn), bumps = random.between(2, 6);
  Bands gains{};
  for (int band = 0; band < kBands; band++) {
    const auto index = static_cast<float>(band);
    const float place = index / kBands;
    const float ripple = std::sin(slow + 1.3F * kTurn * place) + 0.6F * std::sin(fast + bumps * kTurn * place);
    const float outside = std::max({0.0F, conditions.lowCut - index, index - conditions.highCut});
    const float modes = random.between(-1, 1) * (1 - place) * 4 * conditions.wet / (1 + conditions.wet);
    gains[band] = fromDecibels(conditions.tilt * place + conditions.ripple * ripple + modes - 3 * outside);
  }
  return gains;
}

/// Colours the sound and adds a tail that decays faster in the high bands.
void reverberate(ConstFloats power, const Conditions& conditions, Random& random, Floats room) {
  const Bands gains = colouring(conditions, random);
  const float damping = random.between(0, 1.2F);
  Bands keep{}, tail{};
  for (int band = 0; band < kBands; band++) {
    keep[band] = fromDecibels(-0.6F * (1 + damping * static_cast<float>(band) / kBands) / conditions.reverbSeconds);
  }
  room.fill(0);
  copy(power, room.row(kLeadIn, kBands));
  const int offset = random.below(kGrainFrames);
  for (int frame = 0; frame < static_cast<int>(room.size / kBands); frame++) {
    float* cells = room.row(frame, kBands);
    const float* flicker = grain(offset + frame);
    for (int band = 0; band < kBands; band++) {
      const float direct = cells[band] * gains[band];
      tail[band] = direct + keep[band] * (tail[band] - direct);
      cells[band] = direct + conditions.wet * tail[band] * flicker[band];
    }
  }
}

/// The mean power of the frames from the first to the last within 35 dB of the loudest, and the loudest's.
std::pair<float, float> loudness(ConstFloats room) {
  const int frames = static_cast<int>(room.size / kBands);
  float peak = 0, total = 0;
  for (int frame = 0; frame < frames; frame++) {
    total += sumOf(room.row(frame, kBands));
    peak = std::max(peak, sumOf(room.row(frame, kBands)));
  }
  int first = 0, last = frames - 1;
  while (first < last && sumOf(room.row(first, kBands)) < 3e-4F * peak) first++;
  while (first < last && sumOf(room.row(last, kBands)) < 3e-4F * peak) last--;
  return {total / static_cast<float>(last - first + 1), peak};
}

}  // namespace

Floats degrade(ConstFloats power, const Conditions& conditions, ConstFloats noise, Random& random, Floats room,
               float* background) {
  reverberate(power, conditions, random, room);
  const int frames = static_cast<int>(room.size / kBands), noiseFrames = static_cast<int>(noise.size / kBands);
  const auto [mean, peak] = loudness(room);

  int cursor = random.below(noiseFrames);
  const auto nextNoise = [&] { return noise.row(cursor++ % noiseFrames, kBands); };
  Bands estimate{};
  const int heardBefore = 30 + random.below(70);
  for (int i = 0; i < heardBefore; i++) kernels().addScaled(estimate.data(), nextNoise(), 1, kBands);
  const float gain =
      mean * fromDecibels(-conditions.snr) * static_cast<float>(heardBefore) / (sumOf(estimate.data()) + kSilence);
  for (int band = 0; band < kBands; band++) background[band] = estimate[band] * gain / static_cast<float>(heardBefore);

  const float faintest = peak * fromDecibels(-conditions.depth);
  const float tightness = 1 - conditions.slack;
  const int offset = random.below(kGrainFrames), loose = static_cast<int>(24 * conditions.slack * conditions.slack);
  int first = frames, last = 0;
  for (int frame = 0; frame < frames; frame++) {
    float* cells = room.row(frame, kBands);
    const float* hum = nextNoise();
    const float* flicker = grain(offset + frame);
    const float total = sumOf(cells);
    Bands share{};
    for (int band = 0; band < kBands; band++) {
      const float sound = cells[band], added = gain * hum[band];
      share[band] = sound / (sound + 2 * background[band] + kSilence);
      // The two add with a random phase: the cross term has zero mean and is at most 2 √(sound × added).
      const float phase = (flicker[band] - 1) / (1 + std::abs(flicker[band] - 1));
      cells[band] = sound + added + 2 * phase * std::sqrt(sound * added);
    }
    if (total >= peak || (total > faintest && sumOf(share.data()) >= 0.08F * kBands * tightness * tightness)) {
      first = std::min(first, frame);
      last = frame;
    }
  }
  first = std::max(0, std::min(first, last) - 1 - random.below(5 + loose));
  last = std::min(frames - 1, last + 2 + random.below(9 + loose));
  return room.slice(static_cast<size_t>(first) * kBands, static_cast<size_t>(last - first + 1) * kBands);
}

}  // namespace pinna
