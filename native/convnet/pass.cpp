#include "convnet/pass.h"

#include "convnet/packing.h"

namespace pinna {

void Backward::plan(Plan& plan, const Network& network) {
  size_t largest = network.output().size();
  for (const Layer& layer : network.layers()) largest = std::max(largest, layer.padded(layer.input.frames).size());
  gradient = plan.take(network.parameters().size);
  above = plan.take(largest);
  below = plan.take(largest);
}

void Pass::plan(Plan& plan) {
  for (size_t i = 0; i < states_.size(); i++) states_[i].plan(plan, network_->layers()[i]);
}

void Pass::restart() {
  for (size_t i = 0; i < states_.size(); i++) states_[i].forget(network_->layers()[i]);
}

ConstFloats Pass::forward(ConstFloats example, size_t depth) {
  int frames = network_->framesOf(example.size);
  for (size_t i = 0; i < std::min(depth, states_.size()); i++) {
    const Layer& layer = network_->layers()[i];
    forwardLayer(layer, states_[i], network_->parameters().data, example.data, frames);
    const Shape shape = layer.output(frames);
    const Floats output = states_[i].output.slice(0, shape.size());
    if (rounding_ && (layer.rectify || layer.kind == Layer::kRecurrence)) roundActivations(output);
    example = output;
    frames = shape.frames;
  }
  return example;
}

void Pass::backward(ConstFloats outputGradient, ConstFloats transposed, Backward& backward,
                    float* exampleGradient) const {
  float* above = backward.above.data;
  float* below = backward.below.data;
  copy(outputGradient, above);
  for (size_t i = states_.size(); i-- > 0;) {
    float* wanted = i > 0 || exampleGradient != nullptr ? below : nullptr;
    backwardLayer(network_->layers()[i], states_[i], {above, wanted, backward.gradient.data, transposed.data});
    std::swap(above, below);
  }
  const Shape example{states_[0].frames, network_->input().bands, network_->input().maps};
  if (exampleGradient != nullptr) copy({above, example.size()}, exampleGradient);
}

const LayerState& Pass::patches(ConstFloats example, size_t index) {
  const Layer& layer = network_->layers()[index];
  const ConstFloats input = forward(example, index);
  layPatches(layer, states_[index], input.data, static_cast<int>(input.size / layer.input.bands / layer.input.maps));
  return states_[index];
}

}  // namespace pinna
