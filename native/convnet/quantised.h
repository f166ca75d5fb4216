// A packed layer's forward step in integers.
#pragma once

#include "convnet/network.h"

namespace pinna {

/// Each output frame rounds the input frames that it reads to 128 even steps over their own range, so a result does
/// not depend on how a stream is chunked. The bytes lie as [bands × frames × maps], where every patch is contiguous.
class QuantisedConvolution {
 public:
  void plan(Plan& plan, const Layer& layer);
  void forward(const Layer& layer, const float* input, int frames, float* output);
  /// Clears what a causal layer remembers.
  void forget() { history_.fill(0); }

 private:
  /// Null in the padding.
  const float* frameAt(const Layer& layer, ConstFloats input, int frame) const;
  void remember(ConstFloats input);

  size_t width_ = 0, frameBytes_ = 0;  // of an input frame, and of all that one output frame reads
  Floats history_;                     // the frames before the input
  Span<Range> ranges_;                 // of each frame, with the padding
  Span<uint8_t> bytes_;
  Span<QuantisedRow> patches_;
};

}  // namespace pinna
