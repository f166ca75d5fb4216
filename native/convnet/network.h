// A feed-forward network built from a layer list. Activations are [frames × bands × maps], maps innermost.
#pragma once

#include <vector>

#include "core/random.h"
#include "core/workspace.h"
#include "kernels/kernels.h"

namespace pinna {

struct Shape {
  int frames, bands, maps;

  int cells() const { return frames * bands; }
  size_t size() const { return static_cast<size_t>(cells()) * maps; }
};

/// Along time and along frequency.
struct Extent {
  int frames, bands;
};

struct LayerSpec {
  enum Kind {
    kConvolution,
    kDense,    // a convolution whose filter covers its whole input
    kMaxPool,  // sizes round up
    kSummary,  // the mean and the maximum of each value over all frames
    /// A minimal gated recurrent unit (Feng and others): h ← h + σ(g) (ReLU(c) - h), where the input's maps are c, then
    /// g.
    kRecurrence,
  };
  Kind kind;
  int maps = 0;
  Extent size{1, 1}, stride{1, 1}, padding{0, 0};
  bool rectify = false;
  /// A causal convolution is padded with the frames before its input, which a pass keeps from call to call.
  bool causal = false;
  bool residual = false;  // adds its input to its output, before the ReLU
  int dilation = 1;       // frames between its taps
};

struct Layer : LayerSpec {
  Shape input;    // for the longest input
  size_t offset;  // in the parameters, of its weights [taps × maps] and then its biases [maps]
  // A packed network's layer has its own weights: as integers, or else as floats laid out like the parameters.
  IntegerWeights integers{};
  const float* floats = nullptr;

  bool weighted() const { return kind == kConvolution || kind == kDense; }
  bool quantised() const { return integers.bytes != nullptr; }
  /// A filter's inputs: size.frames runs of `run()` neighbouring values.
  int run() const { return size.bands * input.maps; }
  int taps() const { return size.frames * run(); }
  size_t weightCount() const { return weighted() ? static_cast<size_t>(taps()) * maps : 0; }
  size_t packedSize() const { return weightCount() + 2 * sizeof(float) * maps; }
  /// The frames that a filter spans, and the padding before the input.
  int reach() const { return (size.frames - 1) * dilation + 1; }
  int lead() const { return causal ? reach() - stride.frames : padding.frames; }
  Shape padded(int frames) const {
    return {lead() + frames + padding.frames, input.bands + 2 * padding.bands, input.maps};
  }
  Shape output(int frames) const;
};

class Network {
 public:
  /// `input.frames` is the longest input. A shorter one works if every layer still has an output.
  /// Given `packed` weights, as packing.h lays them out, it computes in integers. It then has no parameters, and
  /// only runs forward. Throws if they are not of this network's size, or give a weight that is not finite.
  Network(Shape input, const std::vector<LayerSpec>& specs, Span<const uint8_t> packed = {});

  const std::vector<Layer>& layers() const { return layers_; }
  Shape input() const { return layers_.front().input; }
  Shape output() const { return layers_.back().output(layers_.back().input.frames); }
  Floats parameters() const { return parameters_; }
  /// The frames in an example of `size` values. Throws if the network cannot take it.
  int framesOf(size_t size) const;
  /// He initialisation.
  void randomise(Random& random);
  /// Writes each layer's weights as [maps × taps], at its own offset, for the backward pass.
  void transposeWeights(Floats transposed) const;

 private:
  void adopt(Span<const uint8_t> packed);

  std::vector<Layer> layers_;
  Floats parameters_;
  Workspace memory_;
};

}  // namespace pinna
