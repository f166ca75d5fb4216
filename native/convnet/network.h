// A feed-forward network built from a layer list. Activations are [frames × bands × maps], maps innermost.
#pragma once

#include <vector>

#include "core/random.h"
#include "core/workspace.h"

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
  };
  Kind kind;
  int maps = 0;
  Extent size{1, 1}, stride{1, 1}, padding{0, 0};
  bool rectify = false;
};

struct Layer : LayerSpec {
  Shape input;    // for the longest input
  size_t offset;  // in the parameters, of its weights [taps × maps] and then its biases [maps]

  bool weighted() const { return kind == kConvolution || kind == kDense; }
  /// A filter's inputs: size.frames runs of `run()` neighbouring values.
  int run() const { return size.bands * input.maps; }
  int taps() const { return size.frames * run(); }
  size_t weightCount() const { return weighted() ? static_cast<size_t>(taps()) * maps : 0; }
  Shape padded(int frames) const;
  Shape output(int frames) const;
};

class Network {
 public:
  /// `input.frames` is the longest input. A shorter one works if every layer still has an output.
  Network(Shape input, const std::vector<LayerSpec>& specs);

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
  std::vector<Layer> layers_;
  Floats parameters_;
  Workspace memory_;
};

}  // namespace pinna
