#include "audio/flux.h"

#include "kernels/kernels.h"

namespace pinna {
namespace {

constexpr float kNoiseReach = 2;        // times its mean power
constexpr float kAboveNoise = 3;        // dB, for a stroke to be still going on
constexpr float kFaintestPeak = 1e-3F;  // of the highest
// A band's noise is at most this many times the power of its quietest stretch of so many frames.
constexpr float kMostAboveQuiet = 6;
constexpr int kQuietFrames = 12;

float decibelsOf(const Bands& power, const float* weights) {
  return 10 * std::log10(kernels().dot(power.data(), weights, kBands) + 1e-30F);
}

}  // namespace

Flux::Flux(ConstFloats power, const float* background) : power_(power), frames_(static_cast<int>(power.size / kBands)) {
  // An alarm that has gone on for a while gets into any estimate of the background, but not into its own pauses.
  Bands noise{};
  std::copy_n(background, kBands, noise.begin());
  for (int first = 0; first + kQuietFrames <= frames_; first += 4) {
    const Bands quiet = mean(first, kQuietFrames);
    for (int band = 0; band < kBands; band++) noise[band] = std::min(noise[band], kMostAboveQuiet * quiet[band]);
  }
  for (int band = 0; band < kBands; band++) floor_[band] = kNoiseReach * noise[band];
}

Bands Flux::mean(int first, int count) const {
  Bands sum{};
  for (int frame = std::max(0, first); frame < std::min(frames_, first + count); frame++)
    kernels().addScaled(sum.data(), power_.row(frame, kBands), 1 / static_cast<float>(count), kBands);
  kernels().maximum(sum.data(), floor_.data(), kBands);
  return sum;
}

Bands Flux::riseAt(int frame, int window) const {
  const Bands after = mean(frame, window), before = mean(frame - window - 1, window);
  Bands rise{};
  for (int band = 0; band < kBands; band++) rise[band] = std::sqrt(after[band]) - std::sqrt(before[band]);
  kernels().wherePositive(rise.data(), rise.data(), kBands);
  return rise;
}

std::vector<FluxPeak> Flux::peaks(int window, const float* bands, float leastDepth) const {
  std::vector<float> flux(std::max(1, frames_ - window + 1));
  const int count = static_cast<int>(flux.size());
  for (int frame = 0; frame < count; frame++) {
    Bands rise = riseAt(frame, window);
    for (float& value : rise) value *= value;
    flux[frame] = kernels().dot(rise.data(), bands, kBands);
  }
  const float faintest = kFaintestPeak * *std::max_element(flux.begin(), flux.end());
  std::vector<FluxPeak> found;
  for (int frame = 0; frame < count; frame++) {
    const float* near =
        std::max_element(&flux[std::max(0, frame - window)], flux.data() + std::min(count, frame + window));
    if (!(flux[frame] > faintest && flux[frame] >= *near)) continue;
    FluxPeak peak{frame, 0, 0, 0, riseAt(frame, window), {}};
    float top = 0;
    for (int band = 0; band < kBands; band++) top = std::max(top, bands[band] * peak.spectrum[band]);
    const float length = std::sqrt(kernels().dot(peak.spectrum.data(), peak.spectrum.data(), kBands));
    for (int band = 0; band < kBands; band++) {
      // Every band that rises counts alike, so that a broad stroke is not rated under a narrow one.
      const float share = std::min(1.0F, 3 * peak.spectrum[band] / top);
      peak.weights[band] = bands[band] * share * share;
      peak.spectrum[band] /= length;
    }
    const Bands after = mean(frame, window), before = mean(frame - window - 1, window);
    peak.level = decibelsOf(after, peak.weights.data());
    peak.depth = peak.level - decibelsOf(before, peak.weights.data());
    peak.attack = decibelsOf(after, bands) - decibelsOf(before, bands);
    if (peak.depth >= leastDepth) found.push_back(peak);
  }
  std::stable_sort(found.begin(), found.end(),
                   [&](const FluxPeak& a, const FluxPeak& b) { return flux[a.frame] > flux[b.frame]; });
  return found;
}

int Flux::length(int onset, int end, const float* weights, float least, int longestDip) const {
  constexpr int kFrames = 3, kStep = 2, kLeadIn = 16;
  least = std::max(least, decibelsOf(floor_, weights) + kAboveNoise);
  int last = onset;
  for (int frame = onset; frame < std::min(std::min(end, frames_) - kFrames, last + longestDip); frame += kStep) {
    // After a dip, what sounds just before the next onset is the beginning of that stroke.
    if (frame > last + kStep && frame > end - kLeadIn) break;
    if (decibelsOf(mean(frame, kFrames), weights) > least) last = frame;
  }
  return last + kStep - onset;
}

}  // namespace pinna
