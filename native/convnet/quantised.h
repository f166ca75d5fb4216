// A packed layer's forward step in integers.
#pragma once

#include "convnet/layers.h"

namespace pinna {

/// Each output frame rounds the input frames that it reads to 128 even steps over their own range, so a result does
/// not depend on how a stream is chunked. The bytes lie as [bands × frames × maps], where every patch is contiguous.
/// `residual` is added to the output, unless it is null.
void convolveQuantised(const Layer& layer, const LayerState& state, const float* residual);

/// The bytes that one output frame's inputs take.
inline size_t quantisedFrameSize(const Layer& layer) {
  return static_cast<size_t>(layer.padded(0).bands) * layer.size.frames * layer.input.maps;
}

}  // namespace pinna
