#include "convnet/packing.h"

#include <cstring>

#include "core/error.h"

namespace pinna {
namespace {

size_t packedSize(const Network& network) {
  size_t size = 0;
  for (const Layer& layer : network.layers()) size += layer.weightCount() + 2 * sizeof(float) * layer.maps;
  return size;
}

}  // namespace

std::vector<uint8_t> packWeights(const Network& network) {
  std::vector<uint8_t> bytes(packedSize(network));
  uint8_t* at = bytes.data();
  for (const Layer& layer : network.layers()) {
    if (!layer.weighted()) continue;
    const ConstFloats weights = network.parameters().slice(layer.offset, layer.weightCount());
    const size_t maps = layer.maps, rowBytes = maps * sizeof(float);
    std::vector<float> scales(maps, 1e-12F);
    for (size_t i = 0; i < weights.size; i++) scales[i % maps] = std::max(scales[i % maps], std::abs(weights[i]) / 127);
    std::memcpy(at, scales.data(), rowBytes);
    std::memcpy(at + rowBytes, weights.end(), rowBytes);
    at += 2 * rowBytes;
    for (size_t i = 0; i < weights.size; i++) *at++ = static_cast<uint8_t>(std::lrint(weights[i] / scales[i % maps]));
  }
  return bytes;
}

void unpackWeights(Span<const uint8_t> bytes, Network& network) {
  require(bytes.size == packedSize(network), "the packed weights do not fit the network");
  const uint8_t* at = bytes.data;
  for (const Layer& layer : network.layers()) {
    if (!layer.weighted()) continue;
    float* weights = network.parameters().data + layer.offset;
    const size_t maps = layer.maps, rowBytes = maps * sizeof(float);
    std::vector<float> scales(maps);
    std::memcpy(scales.data(), at, rowBytes);
    std::memcpy(weights + layer.weightCount(), at + rowBytes, rowBytes);
    require(allFinite(scales) && allFinite({weights + layer.weightCount(), maps}), "the packed weights are damaged");
    at += 2 * rowBytes;
    for (int tap = 0; tap < layer.taps(); tap++, weights += maps, at += maps) {
      for (size_t map = 0; map < maps; map++)
        weights[map] = scales[map] * static_cast<float>(static_cast<int8_t>(at[map]));
    }
  }
}

}  // namespace pinna
