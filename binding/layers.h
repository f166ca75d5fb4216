// Reads a network's description: { frames, bands, maps, layers }.
#pragma once

#include "convnet/network.h"
#include "values.h"

namespace pinna::binding {

inline Extent readExtent(const Value& value, int least, Extent otherwise) {
  if (!value.given()) return otherwise;
  return {value["frames"].integer(least, 1024), value["bands"].integer(least, 1024)};
}

/// With `packed` weights, the network only runs forward.
inline Network readNetwork(const Value& value, const Value* packed = nullptr) {
  std::vector<LayerSpec> specs;
  for (const Value& layer : value["layers"].list()) {
    LayerSpec spec{static_cast<LayerSpec::Kind>(
        layer["kind"].choice({"convolution", "dense", "maxPool", "summary", "recurrence"}))};
    if (spec.kind == LayerSpec::kConvolution || spec.kind == LayerSpec::kDense)
      spec.maps = layer["maps"].integer(1, 1 << 16);
    spec.size = readExtent(layer["size"], 1, spec.size);
    if (spec.kind == LayerSpec::kConvolution) {
      spec.stride = readExtent(layer["stride"], 1, spec.stride);
      spec.padding = readExtent(layer["padding"], 0, spec.padding);
      spec.causal = layer["causal"].flag();
      spec.residual = layer["residual"].flag();
      if (const Value dilation = layer["dilation"]; dilation.given()) spec.dilation = dilation.integer(1, 64);
    }
    spec.rectify = layer["rectify"].flag();
    specs.push_back(spec);
  }
  const Shape input{value["frames"].integer(1, 1 << 16), value["bands"].integer(1, 1 << 16),
                    value["maps"].integer(1, 1 << 16)};
  if (packed == nullptr) return {input, specs};
  require(packed->bytes().size > 0, "the packed weights do not fit the network");
  return {input, specs, packed->bytes()};
}

}  // namespace pinna::binding
