#include "addon.h"
#include "convnet/packing.h"
#include "layers.h"
#include "model.h"

namespace pinna::binding {
namespace {

Napi::Value newNetwork(const Call& call) {
  const Value start = call(1, "the seed or weights");
  Network network = readNetwork(call(0, "the network"), start.is(napi_uint8_array) ? &start : nullptr);
  if (start.is(napi_float32_array)) copy(start.exactly(network.parameters().size), network.parameters().data);
  const bool fresh = !start.is(napi_uint8_array) && !start.is(napi_float32_array);
  Random random(fresh ? start.seed() : 0);
  if (fresh) network.randomise(random);
  return newHandle<Model>(call.env, std::move(network), random);
}

Napi::Value networkShapes(const Call& call) {
  const auto model = modelOf(call);
  Napi::Array shapes = Napi::Array::New(call.env);
  for (const Layer& layer : model->network.layers()) {
    const Shape shape = layer.output(layer.input.frames);
    shapes.Set(shapes.Length(), object(call.env, {{"frames", toJs(call.env, shape.frames)},
                                                  {"bands", toJs(call.env, shape.bands)},
                                                  {"maps", toJs(call.env, shape.maps)},
                                                  {"taps", toJs(call.env, layer.weighted() ? layer.taps() : 0)}}));
  }
  return shapes;
}

Napi::Value networkParameters(const Call& call) { return toJs(call.env, modelOf(call)->network.parameters()); }

Napi::Value networkPack(const Call& call) {
  const std::vector<uint8_t> bytes = packWeights(modelOf(call)->network);
  return Napi::Buffer<uint8_t>::Copy(call.env, bytes.data(), bytes.size());
}

Napi::Value networkForward(const Call& call) {
  const auto model = modelOf(call);
  return toJs(call.env, model->pass.forward(call(1, "the example").floats()));
}

Napi::Value networkClassify(const Call& call) {
  const auto model = modelOf(call);
  const int stride = call(2, "the stride").integer(1, 1 << 10);
  const Examples patches = patchesOf(model->network, call(1, "the spectrogram").floats(), stride);
  const size_t classes = model->network.output().size();
  require(patches.size() <= (size_t{1} << 28) / classes, "the spectrogram has too many patches");
  Napi::Float32Array probabilities = newFloats(call.env, patches.size() * classes);
  for (size_t i = 0; i < patches.size(); i++) {
    const Floats row(probabilities.Data() + i * classes, classes);
    copy(model->pass.forward(patches[i]), row.data);
    softmax(row);
  }
  return probabilities;
}

}  // namespace

void exportNetwork(Napi::Object exports) {
  define(exports, "newNetwork", newNetwork);
  define(exports, "networkShapes", networkShapes);
  define(exports, "networkParameters", networkParameters);
  define(exports, "networkPack", networkPack);
  define(exports, "networkForward", networkForward);
  define(exports, "networkClassify", networkClassify);
}

}  // namespace pinna::binding
