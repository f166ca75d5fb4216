#include "convnet/packing.h"

#include <array>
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

}  // namespace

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
  constexpr size_t kRun = 64;
  std::array<float, kRun> peaks{};
  for (size_t at = 0; at < values.size; at += kRun)
    kernels().maximum(peaks.data(), values.data + at, std::min(kRun, values.size - at));
  const float step = *std::max_element(peaks.begin(), peaks.end()) / 255 + 1e-12F, inverse = 1 / step;
  for (float& value : values) value = rounded(value * inverse) * step;
}

}  // namespace pinna
