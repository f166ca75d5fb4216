#include "direction/weights.h"

#include <array>
#include <numeric>

#include "kernels/kernels.h"

namespace pinna {
namespace {

constexpr float kTiny = 1e-30F;
/// The factor by which a room and a take may make a band louder than expected.
constexpr float kSlack = 4;
/// The onset of a tone spreads into other bands, by up to this factor from each to the next.
constexpr float kSpread = 0.3F;
/// A cell counts once it has this many times the background's power. With less, a motor's own peaks get in.
constexpr float kClear = 20;
/// A cell is compared with the loudest of those at least `kApart` frames before it, which fade by `kFading` a frame.
constexpr size_t kApart = 3;
constexpr float kFading = 0.99F;
/// The weight of a cell that does not rise, which is all that a steady sound has.
constexpr float kSteady = 0.001F;

}  // namespace

void explainCells(ConstFloats power, ConstFloats expected, Floats shares) {
  shares.fill(expected.size == 0 ? 1 : 0);
  if (expected.size == 0) return;
  const size_t frames = power.size / kArrayBins;
  std::array<float, kArrayBands> wanted{};
  for (int bin = 0; bin < kArrayBins; bin++) {
    kernels().addScaled(shares.row(bin / kBandBins, frames), power.row(bin, frames), 1, frames);
    wanted[bin / kBandBins] += expected[bin];
  }
  const float total = std::accumulate(wanted.begin(), wanted.end(), kTiny);
  std::array<float, kArrayBands> allowed = wanted;
  for (int band = 1; band < kArrayBands; band++) allowed[band] = std::max(allowed[band], kSpread * allowed[band - 1]);
  for (int band = kArrayBands - 1; band > 0; band--)
    allowed[band - 1] = std::max(allowed[band - 1], kSpread * allowed[band]);
  for (size_t frame = 0; frame < frames; frame++) {
    // The sound's gain in a frame is a geometric mean over the bands in which it is strong.
    std::array<float, kArrayBands> gains{}, logs{};
    for (int band = 0; band < kArrayBands; band++)
      gains[band] = (shares.row(band, frames)[frame] + kTiny) / (wanted[band] / total + 1e-7F);
    kernels().logarithm(logs.data(), gains.data(), kTiny, kArrayBands);
    const float gain = kSlack * std::exp(kernels().dot(wanted.data(), logs.data(), kArrayBands) / total);
    for (int band = 0; band < kArrayBands; band++) {
      float& cell = shares.row(band, frames)[frame];
      cell = std::min(1.0F, gain * allowed[band] / total / (cell + kTiny));
    }
  }
}

void weighCells(ConstFloats power, float background, const float* shares, float* weights) {
  const float least = kClear * background;
  float before = 0;
  for (size_t frame = 0; frame < power.size; frame++) {
    if (frame >= kApart) before = std::max(kFading * before, power[frame - kApart]);
    weights[frame] = 0;
    if (frame < 2 * kApart || power[frame] <= least) continue;
    const float clear = 1 - least / power[frame], rise = std::max(0.0F, 1 - std::max(before, least) / power[frame]);
    const float cube = rise * rise * rise;
    weights[frame] = shares[frame] * shares[frame] * (cube * cube + kSteady * clear);
  }
}

}  // namespace pinna
