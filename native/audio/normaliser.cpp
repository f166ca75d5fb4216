#include "audio/normaliser.h"

namespace pinna {
namespace {

constexpr float kRange = 1e-7F;      // 70 dB under the peak counts as silence
constexpr float kPeakKept = 0.98F;   // in each frame: it falls 9 dB a second
constexpr float kMeanFrames = 150;   // the running mean's time constant
constexpr float kSettleFrames = 25;  // until then, the floor is a plain mean
// The floor falls toward a lower level at this rate, and rises by 3.5 dB a second at most.
constexpr float kFloorFall = 0.03F, kFloorRise = 0.008F;
constexpr float kLoudest = 1e28F;
constexpr float kOverFullScale = 1e6F;

}  // namespace

void Normaliser::process(ConstFloats power, float* maps) {
  const Kernels& k = kernels();
  for (size_t at = 0; at < power.size; at += kBands, maps += size_t{kBands} * kMaps) {
    Bands cells{}, levels{}, means{}, rises{};
    for (int band = 0; band < kBands; band++) cells[band] = power[at + band] < kLoudest ? power[at + band] : 0;
    const float loudest = peakOf({cells.data(), kBands});
    // A glitch far over full scale would otherwise make all later audio count as silence for half a minute.
    if (peak_ > kOverFullScale && loudest > kSilence && loudest < peak_ * kRange * 1e-3F) *this = {};
    peak_ = std::max({peak_ * kPeakKept, loudest, kSilence / kRange});
    frames_ = std::min(frames_ + 1, kMeanFrames);
    const float least = peak_ * kRange, silence = std::log(least), rate = 1 / frames_;
    for (int band = 0; band < kBands; band++) mean_[band] += rate * (std::max(cells[band], least) - mean_[band]);
    k.logarithm(levels.data(), cells.data(), least, kBands);
    k.logarithm(means.data(), mean_.data(), least, kBands);
    const bool settling = frames_ <= kSettleFrames;
    const float fall = settling ? rate : kFloorFall, rise = settling ? rate : kFloorRise;
    const float steepest = frames_ == 1 ? kLoudest : 1;
    for (int band = 0; band < kBands; band++) {
      const float step = levels[band] - floor_[band];
      const float moved = floor_[band] + fall * std::min(step, 0.0F) + rise * std::min(std::max(step, 0.0F), steepest);
      floor_[band] = std::max(moved, silence);
    }
    for (int band = 0; band < kBands; band++) {
      rises[band] = std::min(std::max(levels[band] - floor_[band], -2.0F), 10.0F);
      means[band] = std::max(levels[band] - means[band], -8.0F);
    }
    for (size_t band = 0; band < kBands; band++) {
      maps[kMaps * band] = (levels[band] - silence - 8) / 4;
      maps[kMaps * band + 1] = rises[band] / 2.5F - 0.5F;
      maps[kMaps * band + 2] = means[band] / 2.5F + 0.5F;
    }
  }
}

}  // namespace pinna
