#include "direction/array.h"

#include <array>
#include <numeric>

#include "audio/spectrum.h"
#include "core/angles.h"
#include "direction/weights.h"

namespace pinna {
namespace {

constexpr int kRingSamples = 6 * kRate;
/// A short window and step, in samples, so that a frame can hold an onset without its echoes.
constexpr int kWindow = 256, kStep = 64;
constexpr int kMostFrames = MicrophoneArray::kLongest / kStep + 1;
/// Under this bin, 125 Hz, an array of a robot's size hears no difference.
constexpr int kLowestBin = 2;

class Tables {
 public:
  Tables() {
    for (int n = 0; n < kWindow; n++)
      window_.at(kFftSize - kWindow + n) = static_cast<float>(0.5 - 0.5 * std::cos(2 * kPi * n / kWindow));
    for (int k = 0; k < kFftBins; k++) {
      cosine_.at(k) = static_cast<float>(std::cos(2 * kPi * k / kFftSize));
      sine_.at(k) = static_cast<float>(std::sin(2 * kPi * k / kFftSize));
    }
  }

  SpectrumPlan plan() const {
    return {window_.data(), cosine_.data(), sine_.data(), kStep, kArrayBins, nullptr, nullptr, nullptr};
  }

 private:
  std::array<float, kFftSize> window_{};
  std::array<float, kFftBins> cosine_{}, sine_{};
};

std::vector<Position> placed(const std::vector<std::optional<Position>>& channels) {
  std::vector<Position> positions;
  for (const auto& position : channels)
    if (position) positions.push_back(*position);
  return positions;
}

}  // namespace

MicrophoneArray::MicrophoneArray(const std::vector<std::optional<Position>>& channels)
    : channels_(channels.size()), steering_(placed(channels)) {
  for (size_t channel = 0; channel < channels.size(); channel++)
    if (channels[channel]) microphones_.push_back(static_cast<int>(channel));
  const size_t count = microphones_.size();
  if (count < 2) return;
  memory_ = Workspace("the microphone array", [&](Plan& plan) {
    ring_ = plan.take(count, kRingSamples);
    samples_ = plan.take(kLongest + kFftSize);
    re_ = plan.take(count * kArrayBins, kMostFrames);
    im_ = plan.take(count * kArrayBins, kMostFrames);
    power_ = plan.take(kArrayBins, kMostFrames);
    shares_ = plan.take(kArrayBands, kMostFrames);
    cross_ = plan.take(steering_.pairs() * 2, kArrayBins);
  });
}

void MicrophoneArray::push(ConstFloats frames, size_t best) {
  best_ = best;
  const size_t count = microphones_.size();
  auto at = static_cast<size_t>(received_ % kRingSamples);
  for (size_t frame = 0; frame < frames.size / count; frame++, received_++) {
    for (size_t index = 0; index < count; index++) ring_.row(index, kRingSamples)[at] = frames.row(frame, count)[index];
    if (++at == kRingSamples) at = 0;
  }
}

int MicrophoneArray::transform(int64_t from, int64_t end) {
  static const Tables tables;
  from = std::max({from, received_ - kRingSamples, int64_t{0}});
  const auto length = static_cast<int>(std::min({end, received_, from + kLongest}) - std::min(from, end));
  if (length < kWindow || ring_.size == 0) return 0;
  const int frames = (length - kWindow) / kStep + 1;
  const Floats power = power_.slice(0, size_t{kArrayBins} * frames);
  for (size_t index = 0; index < microphones_.size(); index++) {
    // The window lies at the end of its frame, so zeros come first.
    const float* ring = ring_.row(index, kRingSamples);
    const auto at = static_cast<int>(from % kRingSamples), head = std::min(length, kRingSamples - at);
    std::copy_n(ring, length - head, std::copy_n(ring + at, head, samples_.data + kFftSize - kWindow));
    kernels().fourier(tables.plan(), samples_.data, frames, re_.row(index, power.size), im_.row(index, power.size));
  }
  const float *re = re_.row(best_, power.size), *im = im_.row(best_, power.size);
  for (size_t cell = 0; cell < power.size; cell++) power[cell] = re[cell] * re[cell] + im[cell] * im[cell];
  return frames;
}

void MicrophoneArray::spectrum(int64_t from, int64_t end, float* power) {
  const int frames = transform(from, end);
  for (int bin = 0; bin < kArrayBins; bin++) {
    const float* row = power_.row(bin, frames);
    power[bin] = frames == 0 ? 0 : std::accumulate(row, row + frames, 0.0F) / static_cast<float>(frames);
  }
}

void MicrophoneArray::gather(int bin, int frames, float background, Evidence& evidence) {
  std::array<float, kMostFrames> weights{}, roots{};
  weighCells({power_.row(bin, frames), static_cast<size_t>(frames)}, background, shares_.row(bin / kBandBins, frames),
             weights.data());
  for (int frame = 0; frame < frames; frame++) roots[frame] = std::sqrt(weights[frame]);
  const auto rowOf = [&](Floats cells, size_t index) { return cells.row(index * kArrayBins + bin, frames); };
  for (size_t index = 0; index < microphones_.size(); index++) {
    float *re = rowOf(re_, index), *im = rowOf(im_, index);
    for (int frame = 0; frame < frames; frame++) {
      const float scale = roots[frame] / std::sqrt(re[frame] * re[frame] + im[frame] * im[frame] + 1e-30F);
      re[frame] *= scale;
      im[frame] *= scale;
    }
  }
  const auto dot = [&](const float* x, const float* y) { return kernels().dot(x, y, frames); };
  for (size_t a = 0, pair = 0; a < microphones_.size(); a++) {
    for (size_t b = a + 1; b < microphones_.size(); b++, pair++) {
      float* cross = cross_.row(pair * kArrayBins + bin, 2);
      cross[0] = dot(rowOf(re_, a), rowOf(re_, b)) + dot(rowOf(im_, a), rowOf(im_, b));
      cross[1] = dot(rowOf(im_, a), rowOf(re_, b)) - dot(rowOf(re_, a), rowOf(im_, b));
    }
  }
  evidence.sum += dot(roots.data(), roots.data());
  evidence.squares += dot(weights.data(), weights.data());
}

std::optional<float> MicrophoneArray::locate(int64_t from, int64_t end, ConstFloats background, ConstFloats expected) {
  const int frames = transform(from, end);
  if (frames == 0) return std::nullopt;
  explainCells(power_.slice(0, size_t{kArrayBins} * frames), expected, shares_.slice(0, size_t{kArrayBands} * frames));
  Evidence evidence;
  for (int bin = kLowestBin; bin < kArrayBins; bin++) gather(bin, frames, background[bin], evidence);
  return steering_.direction(cross_, evidence);
}

}  // namespace pinna
