// The forward and backward pass of one example through a network.
#pragma once

#include "convnet/layers.h"

namespace pinna {

/// What one thread needs to run passes backward, and the gradient that they add up to.
struct Backward {
  Floats gradient, above, below;

  void plan(Plan& plan, const Network& network);
};

class Pass {
 public:
  explicit Pass(const Network& network) : network_(&network), states_(network.layers().size()) {}
  void plan(Plan& plan);
  /// Begins a new stream: causal layers forget the earlier calls.
  void restart();
  /// From now on each layer whose output is never negative rounds it to 8 bits, as integer kernels would.
  void setRounding(bool rounding) { rounding_ = rounding; }

  /// Runs the first `depth` layers, or all. The result lasts until the next call; `example` must last until `backward`.
  ConstFloats forward(ConstFloats example, size_t depth = SIZE_MAX);
  /// Adds the last example's share to `backward.gradient`, given ∂E/∂output and the transposed weights.
  /// Writes ∂E/∂example too if `exampleGradient` is given.
  void backward(ConstFloats outputGradient, ConstFloats transposed, Backward& backward,
                float* exampleGradient = nullptr) const;
  /// Layer `index`'s whole output buffer. The last call's output is at its start.
  ConstFloats output(size_t index) const { return states_[index].output; }
  /// Runs as far as layer `index` and returns its state with the patches laid out.
  const LayerState& patches(ConstFloats example, size_t index);

 private:
  const Network* network_;
  std::vector<LayerState> states_;
  bool rounding_ = false;
};

}  // namespace pinna
