#include "convnet/network.h"

#include "core/error.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr double kMostValues = 1 << 28;  // offsets into a layer are 32-bit

int slide(int length, int size, int stride) { return length < size ? 0 : (length - size) / stride + 1; }

void requireSane(Shape shape) {
  const double size = static_cast<double>(shape.frames) * shape.bands * shape.maps;
  require(size > 0, "a layer's filter is larger than its input");
  require(size < kMostValues, "a layer is too large");
}

}  // namespace

Shape Layer::padded(int frames) const {
  return {frames + 2 * padding.frames, input.bands + 2 * padding.bands, input.maps};
}

Shape Layer::output(int frames) const {
  if (kind == kSummary) return {1, 1, 2 * input.bands * input.maps};
  if (kind == kMaxPool) return {divideUp(frames, size.frames), divideUp(input.bands, size.bands), input.maps};
  const Shape in = padded(frames);
  return {slide(in.frames, size.frames, stride.frames), slide(in.bands, size.bands, stride.bands), maps};
}

Network::Network(Shape input, const std::vector<LayerSpec>& specs) {
  require(!specs.empty(), "a network needs at least one layer");
  uint64_t count = 0;
  requireSane(input);
  for (const LayerSpec& spec : specs) {
    Layer layer{spec, input, static_cast<size_t>(count)};
    if (layer.kind == Layer::kDense) layer.size = {input.frames, input.bands};
    requireSane(layer.padded(input.frames));
    input = layer.output(input.frames);
    requireSane(input);
    if (layer.weighted()) {
      requireSane({layer.taps(), 1, layer.maps});
      count += layer.weightCount() + layer.maps;
    }
    layers_.push_back(layer);
  }
  memory_ = Workspace("the network's weights", [&](Plan& plan) { parameters_ = plan.take(count); });
}

int Network::framesOf(size_t size) const {
  const size_t width = static_cast<size_t>(input().bands) * input().maps;
  require(size > 0 && size % width == 0 && size <= input().size(), "an example does not fit the network's input");
  const int frames = static_cast<int>(size / width);
  int left = frames;
  for (const Layer& layer : layers_) {
    left = layer.output(left).frames;
    require(left > 0, "an example is too short for the network");
  }
  return frames;
}

void Network::randomise(Random& random) {
  parameters_.fill(0);
  for (const Layer& layer : layers_) {
    const float deviation = std::sqrt((layer.rectify ? 2.0F : 1.0F) / static_cast<float>(layer.taps()));
    for (float& weight : parameters_.slice(layer.offset, layer.weightCount())) weight = deviation * random.normal();
  }
}

void Network::transposeWeights(Floats transposed) const {
  for (const Layer& layer : layers_) {
    if (!layer.weighted()) continue;
    const Matrix weights{parameters_.data + layer.offset, layer.taps(), layer.maps};
    materialise(weights.transposed(), transposed.data + layer.offset);
  }
}

}  // namespace pinna
