// A network's weights at a byte each. For each layer that has any: a float32 scale for each map,
// the float32 biases, then the int8 weights [taps × maps].
#pragma once

#include "convnet/network.h"

namespace pinna {

std::vector<uint8_t> packWeights(const Network& network);
/// Throws if the bytes are not of this network's size, or give a weight that is not finite.
void unpackWeights(Span<const uint8_t> bytes, Network& network);

}  // namespace pinna
