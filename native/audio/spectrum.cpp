#include "audio/spectrum.h"

#include <array>

#include "core/angles.h"

namespace pinna {
namespace {

constexpr int kBlockFrames = 32;
constexpr int kHannSize = 400;
constexpr double kLowestHz = 50, kHighestHz = kRate / 2.0;

double melResponse(int band, double hz) {
  const auto edge = [](int index) {
    return (700 + kLowestHz) * std::pow((700 + kHighestHz) / (700 + kLowestHz), index / (kBands + 1.0)) - 700;
  };
  const double low = edge(band), centre = edge(band + 1), high = edge(band + 2);
  return std::min((hz - low) / (centre - low), (high - hz) / (high - centre));
}

// Glasberg and Moore's bandwidth is 24.7 Hz × (1 + f / 228.8 Hz). Weights under -50 dB are dropped.
double gammatoneResponse(int band, double hz) {
  constexpr double kCorner = 228.8;
  const double ratio = (kCorner + kHighestHz) / (kCorner + kLowestHz);
  const double centre = (kCorner + kLowestHz) * std::pow(ratio, static_cast<double>(band) / kBands) - kCorner;
  const double detuning = (hz - centre) / (1.019 * 24.7 * (1 + centre / kCorner));
  const double response = std::pow(1 + detuning * detuning, -4);
  return response < 1e-5 ? 0 : response;
}

double binResponse(int band, double hz) { return std::lround(hz * kFftSize / kRate) == band ? 1 : 0; }

class Tables {
 public:
  Tables(int bands, double (*response)(int, double), int windowSize, double pedestal) {
    for (int n = 0; n < windowSize; n++) {
      window_.at((kFftSize - windowSize) / 2 + n) =
          static_cast<float>(pedestal - (1 - pedestal) * std::cos(2 * kPi * n / windowSize));
    }
    for (int k = 0; k < kFftBins; k++) {
      cosine_.at(k) = static_cast<float>(std::cos(2 * kPi * k / kFftSize));
      sine_.at(k) = static_cast<float>(std::sin(2 * kPi * k / kFftSize));
    }
    first_.resize(bands);
    count_.resize(bands);
    for (int band = 0; band < bands; band++) {
      for (int k = band > 0 ? first_[band - 1] : 0; k < kFftBins; k++) {
        const double weight = response(band, static_cast<double>(k) * kRate / kFftSize);
        if (weight <= 0 && count_[band] > 0) break;
        if (weight <= 0) continue;
        if (count_[band]++ == 0) first_[band] = k;
        weights_.push_back(static_cast<float>(weight));
      }
    }
  }

  SpectrumPlan plan() const {
    return {window_.data(), cosine_.data(), sine_.data(),   kHop, static_cast<int>(first_.size()),
            first_.data(),  count_.data(),  weights_.data()};
  }

 private:
  std::array<float, kFftSize> window_{};
  std::array<float, kFftBins> cosine_{}, sine_{};
  std::vector<int32_t> first_, count_;
  std::vector<float> weights_;
};

SpectrumPlan planOf(Filterbank filterbank) {
  if (filterbank == Filterbank::kMel) {
    static const Tables mel(kBands, melResponse, kHannSize, 0.5);
    return mel.plan();
  }
  if (filterbank == Filterbank::kGammatone) {
    static const Tables gammatone(kBands, gammatoneResponse, kHannSize, 0.5);
    return gammatone.plan();
  }
  if (filterbank == Filterbank::kHannBins) {
    static const Tables hannBins(kFftBins, binResponse, kHannSize, 0.5);
    return hannBins.plan();
  }
  static const Tables bins(kFftBins, binResponse, kFftSize, 0.54);
  return bins.plan();
}

}  // namespace

Spectrum::Spectrum(Filterbank filterbank) : plan_(planOf(filterbank)), pending_(kFftSize + (kBlockFrames - 1) * kHop) {}

size_t Spectrum::framesFor(size_t samples) const {
  return held_ + samples < kFftSize ? 0 : (held_ + samples - kFftSize) / kHop + 1;
}

void Spectrum::process(ConstFloats samples, float* power) {
  for (size_t at = 0; at < samples.size;) {
    const size_t taken = std::min(samples.size - at, pending_.size() - held_);
    const size_t frames = framesFor(taken);
    copy(samples.slice(at, taken), pending_.data() + held_);
    at += taken;
    held_ += taken - frames * kHop;
    if (frames == 0) break;
    kernels().spectrum(plan_, pending_.data(), static_cast<int>(frames), power);
    power += frames * plan_.bands;
    copy({pending_.data() + frames * kHop, held_}, pending_.data());
  }
}

}  // namespace pinna
