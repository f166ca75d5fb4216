// A network's weights at a byte each. For each layer that has any: a float32 scale for each map,
// the float32 biases, then the int8 weights [taps × maps].
#pragma once

#include "convnet/network.h"

namespace pinna {

std::vector<uint8_t> packWeights(const Network& network);
/// Gives a layer its packed weights, in the form that this CPU multiplies by and in buffers from `plan`.
void unpackLayer(Layer& layer, const uint8_t* packed, Plan& plan);
/// Gives each weight the value that packing would.
void roundWeights(Network& network);
/// Rounds values that are not negative to 255 even steps up to the largest.
void roundActivations(Floats values);

}  // namespace pinna
