#include "audio/statistics.h"

#include <array>
#include <complex>

#include "core/angles.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

using Stats = AuditoryStatistics;
constexpr std::array<double, Stats::kRates> kCyclesAFrame{0, 0.025, 0.05, 0.1, 0.2, 0.38};
constexpr std::array<double, Stats::kScales> kCyclesABand{0, 0.06, 0.15, 0.35};
constexpr int kReach = 24, kTaps = 2 * kReach + 1;  // frames
constexpr int kFrameStride = 3;
constexpr int kCentres = 2 * Stats::kGroups;
constexpr size_t kRipples = size_t{Stats::kScales} * kCentres;  // complex spectral responses in a frame

/// A Gabor filter on `count` points around `centre`, which ignores a constant unless `cycles` is 0.
std::vector<std::complex<double>> gabor(int count, double centre, double cycles, double widest) {
  const double deviation = cycles > 0 ? std::min(widest, 0.55 / cycles) : 2;
  std::vector<std::complex<double>> filter(count);
  const auto envelope = [&](int i) { return std::exp(-0.5 * std::pow((i - centre) / deviation, 2)); };
  std::complex<double> offset = 0;
  double total = 0;
  for (int i = 0; i < count; i++) {
    offset += filter[i] = std::polar(envelope(i), 2 * kPi * cycles * (i - centre));
    total += envelope(i);
  }
  for (int i = 0; i < count; i++) filter[i] = (filter[i] - (cycles > 0 ? offset * envelope(i) / total : 0)) / total;
  return filter;
}

/// [kBands × (real, imaginary) × kScales × kCentres]
std::vector<float> spectralFilters() {
  std::vector<float> filters(size_t{2} * kBands * kRipples);
  for (size_t column = 0; column < kRipples; column++) {
    const double centre = (static_cast<double>(column % kCentres) + 0.5) * kBands / kCentres - 0.5;
    const auto filter = gabor(kBands, centre, kCyclesABand.at(column / kCentres), 7);
    for (size_t band = 0; band < kBands; band++) {
      filters[2 * band * kRipples + column] = static_cast<float>(filter[band].real());
      filters[(2 * band + 1) * kRipples + column] = static_cast<float>(filter[band].imag());
    }
  }
  return filters;
}

/// [(real, imaginary) × kRates × kTaps]
std::vector<float> temporalFilters() {
  std::vector<float> filters(size_t{2} * Stats::kRates * kTaps);
  for (size_t rate = 0; rate < Stats::kRates; rate++) {
    const auto filter = gabor(kTaps, kReach, kCyclesAFrame.at(rate), 12);
    for (size_t tap = 0; tap < kTaps; tap++) {
      filters[rate * kTaps + tap] = static_cast<float>(filter[tap].real());
      filters[(Stats::kRates + rate) * kTaps + tap] = static_cast<float>(filter[tap].imag());
    }
  }
  return filters;
}

}  // namespace

void AuditoryStatistics::plan(Plan& plan, int mostFrames) {
  weights_ = plan.take(mostFrames);
  cepstra_ = plan.take(mostFrames, kCepstra);
  ripples_ = plan.take(mostFrames + 2 * kReach, 2 * kRipples);
}

void AuditoryStatistics::measure(ConstFloats levels, float* statistics) {
  const size_t frames = levels.size / kBands;
  float total = 0;
  for (size_t t = 0; t < frames; t++) {
    // Level 0.5 lies 30 dB under the peak.
    total += weights_[t] = 1e-4F + std::max(0.0F, kernels().rangeOf(levels.row(t, kBands), kBands).high - 0.5F);
  }
  for (size_t t = 0; t < frames; t++) weights_[t] /= total;
  std::fill_n(statistics, kSize, 0.0F);
  measureCepstra(levels, statistics);
  measureModulations(levels, statistics + size_t{3} * kCepstra);
}

void AuditoryStatistics::measureCepstra(ConstFloats levels, float* statistics) {
  const int frames = static_cast<int>(levels.size / kBands);
  float *means = statistics, *deviations = means + kCepstra, *slopes = deviations + kCepstra;
  cepstra(levels, cepstra_.data);
  multiply({weights_.data, 1, frames}, cepstra_.data, kCepstra, means);
  for (int t = 0; t < frames; t++) {
    const float* now = cepstra_.row(t, kCepstra);
    const float* before = cepstra_.row(std::max(0, t - 1), kCepstra);
    const float* after = cepstra_.row(std::min(frames - 1, t + 1), kCepstra);
    for (int k = 0; k < kCepstra; k++) {
      deviations[k] += weights_[t] * (now[k] - means[k]) * (now[k] - means[k]);
      slopes[k] += weights_[t] * (after[k] - before[k]) * (after[k] - before[k]);
    }
  }
  for (float& variance : Floats(deviations, size_t{2} * kCepstra)) variance = std::sqrt(variance);
}

// The filters are separable: across the bands first, then along time. Upward and downward ripples count together.
void AuditoryStatistics::measureModulations(ConstFloats levels, float* statistics) {
  static const std::vector<float> spectral = spectralFilters(), temporal = temporalFilters();
  constexpr int kWidth = 2 * kRipples;
  constexpr size_t kPart = size_t{kRates} * kWidth;
  const Kernels& k = kernels();
  const int frames = static_cast<int>(levels.size / kBands);
  multiply({levels.data, frames, kBands}, spectral.data(), kWidth, ripples_.row(kReach, kWidth));
  std::fill_n(ripples_.row(kReach + frames, kWidth), kReach * kWidth, 0.0F);

  std::array<float, 2 * kPart> responses{};
  std::array<float, kRates * kRipples> means{};
  for (int t = 0; t < frames; t += kFrameStride) {
    float weight = 0;
    for (int near = t; near < std::min(frames, t + kFrameStride); near++) weight += weights_[near];
    multiply({temporal.data(), 2 * kRates, kTaps}, ripples_.row(std::min(t + 1, frames - 1), kWidth), kWidth,
             responses.data());
    k.magnitude(responses.data(), responses.data() + kPart, kPart);
    for (size_t rate = 0; rate < kRates; rate++) {
      float* response = responses.data() + rate * kWidth;
      k.magnitude(response, response + kRipples, kRipples);
      k.addScaled(means.data() + rate * kRipples, response, weight, kRipples);
    }
  }
  for (size_t i = 0; i < means.size() / 2; i++) statistics[i] = std::log(means[2 * i] + means[2 * i + 1] + 0.01F);
}

}  // namespace pinna
