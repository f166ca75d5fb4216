// What each kind of layer computes, forward and backward, for one example.
#pragma once

#include "convnet/quantised.h"

namespace pinna {

/// One layer's buffers for one example.
struct LayerState {
  int frames = 0;                // of the present input
  const float* input = nullptr;  // padded, if the layer pads
  Floats padded, output;
  Floats gates, carried;           // of a recurrence: [frames × maps], and its last output
  Span<int32_t> cells, taps;       // where each output cell's patch starts in the input, and each tap within a patch
  QuantisedConvolution quantised;  // for a quantised layer, in place of the padded input and those tables

  void plan(Plan& plan, const Layer& layer);
  /// Clears what a causal layer remembers.
  void forget(const Layer& layer);
};

/// Where a backward step reads and writes, beside the layer's own state.
struct LayerGradients {
  float* output;            // ∂E/∂output; overwritten
  float* input;             // ∂E/∂input, with room for the padding; null if it is not wanted
  float* parameters;        // the whole network's; added to
  const float* transposed;  // from Network::transposeWeights
};

/// Pads the input and fills the patch tables. Pre-training also calls it alone, to cut patches.
void layPatches(const Layer& layer, LayerState& state, const float* input, int frames);
void forwardLayer(const Layer& layer, LayerState& state, const float* parameters, const float* input, int frames);
void backwardLayer(const Layer& layer, const LayerState& state, const LayerGradients& gradients);

}  // namespace pinna
