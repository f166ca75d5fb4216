// The streaming encoder: mel power in, one vector out for each hop, with every frame computed once.
#pragma once

#include "audio/normaliser.h"
#include "convnet/pass.h"

namespace pinna {

/// Throws unless the network takes the normaliser's maps, is causal, and gives one row for each hop.
void requireStreaming(const Network& network);

/// A hop's output is what `readout` makes of the outputs of the `tapped` layers, side by side. Inner layers keep more
/// of what tells new sounds apart than the last one, which only imitates the teachers.
struct StreamNetworks {
  Network body;
  std::vector<int> tapped;
  Network readout;
};

/// Its output does not depend on how the input is chunked.
class StreamEncoder {
 public:
  /// `networks` must outlive the encoder.
  explicit StreamEncoder(const StreamNetworks& networks);

  size_t width() const { return width_; }
  /// How many rows `push` will write for this much more power.
  size_t hopsFor(ConstFloats power) const { return (held_ + power.size / kBands) / kHopFrames; }
  /// Takes [frames × kBands] and writes [hopsFor(power) × width()].
  void push(ConstFloats power, float* outputs);
  void restart();

 private:
  ConstFloats readOut(size_t hops);

  const StreamNetworks& networks_;
  Normaliser normaliser_;
  Pass pass_, readout_;
  Floats maps_, features_;
  size_t width_, held_ = 0;  // frames in maps_ that fill no hop yet
  Workspace memory_;
};

}  // namespace pinna
