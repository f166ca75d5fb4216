#include "convnet/quantised.h"

#include <cstring>

namespace pinna {

void QuantisedConvolution::plan(Plan& plan, const Layer& layer) {
  const Shape padded = layer.padded(layer.input.frames), out = layer.output(layer.input.frames);
  width_ = static_cast<size_t>(layer.input.bands) * layer.input.maps;
  frameBytes_ = static_cast<size_t>(padded.bands) * layer.size.frames * padded.maps;
  history_ = plan.take(layer.causal ? layer.lead() : 0, width_);
  ranges_ = plan.take<Range>(padded.frames);
  bytes_ = plan.take<uint8_t>(uint64_t{frameBytes_} * out.frames + kIntegerPadding);
  patches_ = plan.take<QuantisedRow>(out.cells());
}

const float* QuantisedConvolution::frameAt(const Layer& layer, ConstFloats input, int frame) const {
  if (frame < layer.lead()) return layer.causal ? history_.row(frame, width_) : nullptr;
  const size_t at = (frame - layer.lead()) * width_;
  return at < input.size ? input.data + at : nullptr;
}

void QuantisedConvolution::remember(ConstFloats input) {
  const size_t fresh = std::min(input.size, history_.size), kept = history_.size - fresh;
  if (kept > 0) std::memmove(history_.data, history_.data + fresh, kept * sizeof(float));
  copy(input.slice(input.size - fresh, fresh), history_.data + kept);
}

void QuantisedConvolution::forward(const Layer& layer, const float* values, int frames, float* output) {
  constexpr float kLeastStep = 1e-20F;
  const Kernels& k = kernels();
  const ConstFloats input(values, frames * width_);
  const Shape padded = layer.padded(frames), out = layer.output(frames);
  const int maps = layer.input.maps, bandBytes = layer.size.frames * maps;
  const size_t margin = static_cast<size_t>(layer.padding.bands) * bandBytes;
  const size_t cellBytes = static_cast<size_t>(layer.stride.bands) * bandBytes;
  for (int frame = 0; frame < padded.frames; frame++) {
    const float* from = frameAt(layer, input, frame);
    ranges_[frame] = from != nullptr ? k.rangeOf(from, width_) : Range{0, 0};
  }

  QuantisedRow* patch = patches_.data;
  for (int frame = 0; frame < out.frames; frame++) {
    const auto tapped = [&](int tap) { return frame * layer.stride.frames + tap * layer.dilation; };
    Range range{0, 0};
    bool whole = true;
    for (int tap = 0; tap < layer.size.frames; tap++) {
      const Range own = ranges_[tapped(tap)];
      range = {std::min(range.low, own.low), std::max(range.high, own.high)};
      whole = whole && frameAt(layer, input, tapped(tap)) != nullptr;
    }
    const float step = std::max((range.high - range.low) / kMostInput, kLeastStep);
    uint8_t* bytes = bytes_.row(frame, frameBytes_);
    const int zero = range.low < 0 ? static_cast<int>(std::lrint(-range.low / step)) : 0;
    std::memset(bytes, zero, whole ? margin : frameBytes_);
    std::memset(bytes + frameBytes_ - margin, zero, margin);
    for (int tap = 0; tap < layer.size.frames; tap++) {
      const float* from = frameAt(layer, input, tapped(tap));
      uint8_t* to = bytes + margin + static_cast<size_t>(tap) * maps;
      if (from != nullptr) k.quantise({layer.input.bands, maps, from, to, bandBytes, range.low, step});
    }
    for (int band = 0; band < out.bands; band++, bytes += cellBytes) *patch++ = {bytes, range.low, step};
  }
  k.multiplyIntegers({out.cells(), layer.maps, layer.taps(), patches_.data, layer.integers, output,
                      layer.residual ? values : nullptr, layer.rectify});
  remember(input);
}

}  // namespace pinna
