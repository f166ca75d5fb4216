#include "convnet/quantised.h"

namespace pinna {

void convolveQuantised(const Layer& layer, const LayerState& state, const float* residual) {
  constexpr float kLeastStep = 1e-20F;
  const Kernels& k = kernels();
  const Shape in = layer.padded(state.frames), out = layer.output(state.frames);
  const size_t width = static_cast<size_t>(in.bands) * in.maps;
  const int bandBytes = layer.size.frames * in.maps;
  const size_t frameBytes = quantisedFrameSize(layer), cellBytes = static_cast<size_t>(layer.stride.bands) * bandBytes;
  for (int frame = 0; frame < in.frames; frame++) state.ranges[frame] = k.rangeOf(state.input + frame * width, width);

  QuantisedRow* row = state.rows.data;
  for (int frame = 0; frame < out.frames; frame++) {
    const auto tapped = [&](int tap) { return frame * layer.stride.frames + tap * layer.dilation; };
    Range range{0, 0};
    for (int tap = 0; tap < layer.size.frames; tap++) {
      const Range own = state.ranges[tapped(tap)];
      range = {std::min(range.low, own.low), std::max(range.high, own.high)};
    }
    const float step = std::max((range.high - range.low) / kMostInput, kLeastStep);
    uint8_t* bytes = state.bytes.row(frame, frameBytes);
    for (int tap = 0; tap < layer.size.frames; tap++) {
      k.quantise({in.bands, in.maps, state.input + tapped(tap) * width, bytes + static_cast<size_t>(tap) * in.maps,
                  bandBytes, range.low, step});
    }
    for (size_t band = 0; band < static_cast<size_t>(out.bands); band++)
      *row++ = {bytes + band * cellBytes, range.low, step};
  }
  k.multiplyIntegers({out.cells(), layer.maps, layer.taps(), state.rows.data, layer.integers, state.output.data,
                      residual, layer.rectify});
}

}  // namespace pinna
