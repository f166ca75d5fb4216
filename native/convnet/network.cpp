#include "convnet/network.h"

#include "convnet/packing.h"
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

Shape Layer::output(int frames) const {
  if (kind == kSummary) return {1, 1, 2 * input.bands * input.maps};
  if (kind == kRecurrence) return {frames, 1, input.maps / 2};
  if (kind == kMaxPool) return {divideUp(frames, size.frames), divideUp(input.bands, size.bands), input.maps};
  const Shape in = padded(frames);
  return {slide(in.frames, reach(), stride.frames), slide(in.bands, size.bands, stride.bands), maps};
}

Network::Network(Shape input, const std::vector<LayerSpec>& specs, Span<const uint8_t> packed) {
  require(!specs.empty(), "a network needs at least one layer");
  uint64_t count = 0;
  requireSane(input);
  for (const LayerSpec& spec : specs) {
    Layer layer{spec, input, static_cast<size_t>(count)};
    if (layer.kind == Layer::kDense) layer.size = {input.frames, input.bands};
    if (layer.kind == Layer::kRecurrence) {
      require(input.bands == 1 && input.maps % 2 == 0, "a recurrence takes one band of an even number of maps");
      layer.causal = true;
    }
    require(!layer.causal || (layer.lead() >= 0 && layer.padding.frames == 0),
            "a causal layer may neither skip frames nor pad them");
    requireSane(layer.padded(input.frames));
    input = layer.output(input.frames);
    requireSane(input);
    require(!layer.residual || (layer.causal && layer.stride.frames == 1 && input.bands == layer.input.bands &&
                                input.maps == layer.input.maps),
            "a residual layer must be causal and keep its input's shape");
    if (layer.weighted()) {
      requireSane({layer.taps(), 1, layer.maps});
      count += layer.weightCount() + layer.maps;
    }
    layers_.push_back(layer);
  }
  if (packed.size > 0)
    adopt(packed);
  else
    memory_ = Workspace("the network's weights", [&](Plan& plan) { parameters_ = plan.take(count); });
}

void Network::adopt(Span<const uint8_t> packed) {
  size_t size = 0;
  for (const Layer& layer : layers_) size += layer.packedSize();
  require(packed.size == size, "the packed weights do not fit the network");
  memory_ = Workspace("the network's weights", [&](Plan& plan) {
    const uint8_t* at = packed.data;
    for (Layer& layer : layers_) {
      if (layer.weighted()) unpackLayer(layer, at, plan);
      at += layer.packedSize();
    }
  });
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
    const float gain = layer.residual ? 0.2F : layer.rectify ? 2.0F : 1.0F;
    const float deviation = std::sqrt(gain / static_cast<float>(layer.taps()));
    for (float& weight : parameters_.slice(layer.offset, layer.weightCount())) weight = deviation * random.normal();
    if (layer.kind != Layer::kRecurrence) continue;
    // The gates' biases come just before. They start with time constants from one frame to twenty.
    const int gates = layer.input.maps / 2;
    for (int i = 0; i < gates && layer.offset > 0; i++) parameters_[layer.offset - gates + i] = random.between(-3, 2);
  }
}

void Network::transposeWeights(Floats transposed) const {
  for (const Layer& layer : layers_) {
    if (!layer.weighted()) continue;
    const Matrix weights{parameters_.data + layer.offset, layer.taps(), layer.maps};
    transpose(weights, transposed.data + layer.offset);
  }
}

}  // namespace pinna
