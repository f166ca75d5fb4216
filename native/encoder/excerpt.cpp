#include "encoder/excerpt.h"

#include <array>

#include "core/error.h"

namespace pinna {
namespace {

// A contour ends in silence, so that two knocks are not taken for the beginning of three.
constexpr int kSilentSteps = 8;
constexpr float kOnsetLevel = 0.8F, kContourFloor = 0.4F;
constexpr int kRumbleBands = 20;  // up to about 900 Hz

/// The highest mean of a frame's bands over the background's. A tone fills few bands, so it counts by its highest,
/// if that lies above the rumble of wind and wheels.
float clarityOf(const Heard& heard) {
  std::array<float, kBands> ratios{};
  float clearest = 0;
  for (int frame = 0; frame < heard.frames(); frame++) {
    const float* cells = heard.power.row(frame, kBands);
    for (int band = 0; band < kBands; band++) ratios[band] = 1 + cells[band] / (heard.background[band] + kSilence);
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
      "an encoder takes pictures and sums up its frames");
  memory_ = Workspace("the encoder", [&](Plan& plan) {
    pass_.plan(plan);
    statistics_.plan(plan, mostFrames_);
    levels_ = plan.take(mostFrames_, kBands);
    picture_ = plan.take(mostFrames_, size_t{2} * kBands);
    part_ = plan.take(encoder.output().size() + AuditoryStatistics::kSize);
    cepstra_ = plan.take(mostFrames_, kCepstra);
    contour_ = plan.take(mostFrames_ + kSilentSteps, kContourWidth);
  });
}

// The scales are fixed, so that one sound's MTRNN does not depend on which others are taught.
void ExcerptEncoder::traceContour(ConstFloats levels) {
  // From the first loud frame on, and only the loudest 36 dB: noise and distance move a sound's faint edges.
  const float* onset = std::find_if(levels.begin(), levels.end(), [](float level) { return level > kOnsetLevel; });
  const size_t frames = levels.size / kBands - (onset == levels.end() ? 0 : (onset - levels.begin()) / kBands);
  const Floats loud = picture_.slice(0, frames * kBands);
  std::transform(levels.end() - loud.size, levels.end(), loud.data,
                 [](float level) { return std::max(0.0F, level - kContourFloor) / (1 - kContourFloor); });
  cepstra(loud, cepstra_.data);
  smoothSequence(cepstra_.slice(0, frames * kCepstra), 0, kContourWidth, kContourStride + 2, kContourStride,
                 contour_.data);
  contourSteps_ = divideUp(static_cast<int>(frames), kContourStride) + kSilentSteps;
  std::fill_n(contour_.row(contourSteps_ - kSilentSteps, kContourWidth), kSilentSteps * kContourWidth, 0.0F);
  for (size_t i = 0; i < contourSteps_ * kContourWidth; i++) {
    const size_t k = i % kContourWidth;
    contour_[i] = k == 0 ? 0.6F * (contour_[i] - 2.5F) : contour_[i] * (0.7F + 0.2F * static_cast<float>(k));
  }
  kernels().sigmoid(contour_.data, contour_.data, contourSteps_ * kContourWidth);
}

float ExcerptEncoder::describe(const Heard& heard, float* description) {
  const size_t frames = heard.frames(), parts = divideUp(heard.frames(), mostFrames_);
  const Floats sum(description, size());
  sum.fill(0);
  float total = 0;
  for (size_t part = 0; part < parts; part++) {
    const size_t first = part * frames / parts, count = (part + 1) * frames / parts - first;
    const Heard piece{heard.power.slice(first * kBands, count * kBands), heard.background};
    const Floats levels = levels_.slice(0, piece.power.size);
    maskedLevels(piece, levels, picture_.data);
    const ConstFloats code = pass_.forward(picture_.slice(0, 2 * levels.size));
    std::transform(code.begin(), code.end(), part_.data, [](float value) { return std::sqrt(std::abs(value)); });
    statistics_.measure(levels, part_.data + code.size);
    if (part == 0) traceContour(levels);

    float energy = -sumOf(heard.background) * static_cast<float>(count);
    for (size_t frame = 0; frame < count; frame++) energy += sumOf(piece.power.row(frame, kBands));
    const float weight = std::sqrt(std::max(energy, kSilence));
    kernels().addScaled(description, part_.data, weight, size());
    total += weight;
  }
  for (float& value : sum) value /= total;
  return clarityOf(heard);
}

}  // namespace pinna
