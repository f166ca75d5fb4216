#include "encoder/excerpt.h"

#include <array>

#include "core/error.h"

namespace pinna {
namespace {

constexpr int kRumbleBands = 20;  // up to about 900 Hz

/// The highest mean of a frame's bands over the background's. A tone fills few bands, so it counts by its highest,
/// if that lies above the rumble of wind and wheels.
float clarityOf(const MelExcerpt& excerpt) {
  std::array<float, kBands> ratios{};
  float clearest = 0;
  for (int frame = 0; frame < excerpt.frames(); frame++) {
    const float* cells = excerpt.power.row(frame, kBands);
    for (int band = 0; band < kBands; band++) ratios[band] = 1 + cells[band] / (excerpt.background[band] + kSilence);
    kernels().logarithm(ratios.data(), ratios.data(), 1, kBands);
    const float tone = kernels().rangeOf(&ratios[kRumbleBands], kBands - kRumbleBands).high / 2.8F;
    clearest = std::max({clearest, sumOf(ratios.data()) / kBands, tone});
  }
  return clearest;
}

}  // namespace

ExcerptEncoder::ExcerptEncoder(const Network& encoder) : mostFrames_(encoder.input().frames), pass_(encoder) {
  require(
      encoder.input().bands == kBands && encoder.input().maps == 2 && encoder.layers().back().kind == Layer::kSummary,
      "an encoder takes two maps of mel bands and sums up its frames");
  memory_ = Workspace("the encoder", [&](Plan& plan) {
    pass_.plan(plan);
    statistics_.plan(plan, mostFrames_);
    levels_ = plan.take(mostFrames_, kBands);
    input_ = plan.take(mostFrames_, size_t{2} * kBands);
    part_ = plan.take(encoder.output().size() + AuditoryStatistics::kSize);
  });
}

float ExcerptEncoder::describe(const MelExcerpt& excerpt, float* description) {
  const size_t frames = excerpt.frames(), parts = divideUp(excerpt.frames(), mostFrames_);
  const Floats sum(description, size());
  sum.fill(0);
  float total = 0;
  for (size_t part = 0; part < parts; part++) {
    const size_t first = part * frames / parts, count = (part + 1) * frames / parts - first;
    const MelExcerpt piece{excerpt.power.slice(first * kBands, count * kBands), excerpt.background};
    const Floats levels = levels_.slice(0, piece.power.size);
    maskedLevels(piece, levels, input_.data);
    const ConstFloats code = pass_.forward(input_.slice(0, 2 * levels.size));
    std::transform(code.begin(), code.end(), part_.data, [](float value) { return std::sqrt(std::abs(value)); });
    statistics_.measure(levels, part_.data + code.size);

    float energy = -sumOf(excerpt.background) * static_cast<float>(count);
    for (size_t frame = 0; frame < count; frame++) energy += sumOf(piece.power.row(frame, kBands));
    const float weight = std::sqrt(std::max(energy, kSilence));
    kernels().addScaled(description, part_.data, weight, size());
    total += weight;
  }
  for (float& value : sum) value /= total;
  return clarityOf(excerpt);
}

}  // namespace pinna
