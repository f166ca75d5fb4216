#include "convnet/packing.h"

#include <cstring>

#include "core/error.h"
#include "kernels/kernels.h"

namespace pinna {
namespace {

std::vector<float> scalesOf(ConstFloats weights, size_t maps) {
  std::vector<float> scales(maps, 1e-12F);
  for (const float* row = weights.data; row != weights.end(); row += maps) {
    for (size_t map = 0; map < maps; map++) scales[map] = std::max(scales[map], std::abs(row[map]) / 127);
  }
  return scales;
}

float rounded(float value) {
  constexpr float kRounder = 0x1.8p23F;  // a sum with it has no fraction
  return value + kRounder - kRounder;
}

/// A layer with fewer input maps reads raw features, which need more than 7 bits. It has few weights, and stays in
/// floats.
constexpr int kLeastQuantisedMaps = 8;

/// Reads the scales and biases, and returns the weights that follow them.
const int8_t* readPacked(const Layer& layer, const uint8_t* packed, float* scales, float* biases) {
  const size_t maps = layer.maps, rowBytes = maps * sizeof(float);
  std::memcpy(scales, packed, rowBytes);
  std::memcpy(biases, packed + rowBytes, rowBytes);
  require(allFinite({scales, maps}) && allFinite({biases, maps}), "the packed weights are damaged");
  return reinterpret_cast<const int8_t*>(packed + 2 * rowBytes);
}

void unpackFloats(Layer& layer, const uint8_t* packed, Plan& plan) {
  const Floats floats = plan.take(layer.weightCount() + layer.maps), scales = plan.take(layer.maps);
  if (floats.data == nullptr) return;
  const int8_t* weights = readPacked(layer, packed, scales.data, floats.data + layer.weightCount());
  for (size_t i = 0; i < layer.weightCount(); i++) floats[i] = scales[i % layer.maps] * static_cast<float>(weights[i]);
  layer.floats = floats.data;
}

void unpackIntegers(Layer& layer, const uint8_t* packed, Plan& plan) {
  const size_t maps = layer.maps, columns = roundUp(layer.maps, kIntegerPadding);
  const Floats scales = plan.take(columns), totals = plan.take(columns), biases = plan.take(columns);
  const Span<int8_t> bytes = plan.take<int8_t>(roundUp(layer.taps(), 4), columns);
  if (bytes.data == nullptr) return;
  const int8_t* weights = readPacked(layer, packed, scales.data, biases.data);
  std::vector<const int8_t*> rows;  // in the order of a quantised patch: bands, frames, maps
  for (int band = 0; band < layer.size.bands; band++) {
    for (int frame = 0; frame < layer.size.frames; frame++) {
      const size_t first = frame * layer.run() + band * layer.input.maps;
      for (int map = 0; map < layer.input.maps; map++) rows.push_back(weights + (first + map) * maps);
    }
  }
  for (const int8_t* row : rows) {
    for (size_t map = 0; map < maps; map++) totals[map] += static_cast<float>(row[map]);
  }
  kernels().arrangeWeights(rows.data(), layer.taps(), layer.maps, bytes.data);
  layer.integers = {bytes.data, scales.data, totals.data, biases.data};
}

}  // namespace

void unpackLayer(Layer& layer, const uint8_t* packed, Plan& plan) {
  constexpr int kMostTaps = INT32_MAX / (128 * 128);  // a sum must fit 32 bits
  const bool quantised = layer.input.maps >= kLeastQuantisedMaps && layer.taps() <= kMostTaps;
  quantised ? unpackIntegers(layer, packed, plan) : unpackFloats(layer, packed, plan);
}

std::vector<uint8_t> packWeights(const Network& network) {
  require(network.parameters().size > 0, "the network is packed already");
  std::vector<uint8_t> bytes;
  for (const Layer& layer : network.layers()) {
    if (!layer.weighted()) continue;
    const ConstFloats weights = network.parameters().slice(layer.offset, layer.weightCount());
    const size_t maps = layer.maps, rowBytes = maps * sizeof(float);
    const std::vector<float> scales = scalesOf(weights, maps);
    uint8_t* at = &*bytes.insert(bytes.end(), layer.packedSize(), 0);
    std::memcpy(at, scales.data(), rowBytes);
    std::memcpy(at + rowBytes, weights.end(), rowBytes);
    at += 2 * rowBytes;
    for (size_t i = 0; i < weights.size; i++) *at++ = static_cast<uint8_t>(std::lrint(weights[i] / scales[i % maps]));
  }
  return bytes;
}

void roundWeights(Network& network) {
  for (const Layer& layer : network.layers()) {
    const Floats weights = network.parameters().slice(layer.offset, layer.weightCount());
    const std::vector<float> scales = scalesOf(weights, layer.maps);
    for (float* row = weights.data; row != weights.end(); row += layer.maps) {
      for (int map = 0; map < layer.maps; map++) row[map] = scales[map] * rounded(row[map] / scales[map]);
    }
  }
}

void roundActivations(Floats values) {
  const float step = kernels().rangeOf(values.data, values.size).high / 255 + 1e-12F, inverse = 1 / step;
  for (float& value : values) value = rounded(value * inverse) * step;
}

}  // namespace pinna
