#include <optional>

#include "addon.h"
#include "convnet/contrastive.h"
#include "convnet/packing.h"
#include "convnet/pretrain.h"
#include "handle.h"
#include "job.h"
#include "layers.h"

namespace pinna::binding {
namespace {

/// A network, a pass to run it with, and its trainer while it has one.
struct Model {
  Model(Network built, Random random)
      : network(std::move(built)), pass(network), random(random), memory("the network", [&](Plan& plan) { pass.plan(plan); }) {}

  ContrastiveTrainer& trainer() {
    if (!contrastive) throw Error("invalid-argument", "contrastive training has not been started");
    return *contrastive;
  }

  Network network;
  Pass pass;
  Random random;
  Workspace memory;
  std::optional<ContrastiveTrainer> contrastive;
};

Lease<Model> modelOf(const Call& call) { return lease<Model>(call(0, "the network")); }

Napi::Value newNetwork(const Call& call) {
  Network network = readNetwork(call(0, "the network"));
  const Value start = call(1, "the seed or weights");
  if (start.is(napi_uint8_array)) unpackWeights(start.bytes(), network);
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

Napi::Value networkPretrain(const Call& call) {
  const auto model = modelOf(call);
  const Value given = call(2, "the settings");
  const int layer = given["layer"].integer(0, 1 << 20);
  const PretrainSettings settings{given["patches"].integer(1, 1 << 24), given["epochs"].integer(0, 1 << 20),
                                  given["batch"].integer(1, 1 << 16), {1, given["rate"].real(0, 10)}};
  const auto examples = std::make_shared<OwnedExamples>("pre-training", call(1, "the examples").examples());
  return startJob(call.env, [=] {
    return resultOf(pretrainLayer(model->network, layer, examples->views(), settings, model->random));
  });
}

Napi::Value contrastiveStart(const Call& call) {
  const auto model = modelOf(call);
  const Value given = call(1, "the settings");
  const ContrastiveSettings settings{given["pairs"].integer(2, 4096),       given["headWidth"].integer(1, 4096),
                                     given["headOutputs"].integer(1, 4096), given["temperature"].real(0.03, 10),
                                     given["kinship"].real(0, 1),           given["weightDecay"].real(0, 1),
                                     given["threads"].integer(1, 256)};
  model->contrastive.emplace(model->network, settings, model->random);
  return call.env.Undefined();
}

Napi::Value contrastiveStep(const Call& call) {
  const auto model = modelOf(call);
  const float rate = call(3, "the rate").real(0, 1);
  const auto batch = std::make_shared<OwnedExamples>("encoder training", call(1, "the batch").examples());
  const auto given = call(2, "the families").integers();
  return startJob(call.env, [=, families = std::vector(given.begin(), given.end())] {
    const float loss = model->trainer().evaluate(batch->views(), families);
    model->trainer().update(rate);
    return resultOf(loss);
  });
}

Napi::Value contrastiveSave(const Call& call) {
  std::vector<float> state;
  const auto model = modelOf(call);
  for (const Floats part : model->trainer().state()) state.insert(state.end(), part.begin(), part.end());
  return toJs(call.env, state);
}

Napi::Value contrastiveResume(const Call& call) {
  const auto model = modelOf(call);
  size_t size = 0;
  for (const Floats part : model->trainer().state()) size += part.size;
  model->trainer().setSteps(call(2, "the steps").integer(0, 1 << 30));
  const float* saved = call(1, "the state").exactly(size).data;
  for (const Floats part : model->trainer().state()) {
    copy({saved, part.size}, part.data);
    saved += part.size;
  }
  return call.env.Undefined();
}

}  // namespace

void exportNetwork(Napi::Object exports) {
  define(exports, "newNetwork", newNetwork);
  define(exports, "networkShapes", networkShapes);
  define(exports, "networkParameters", networkParameters);
  define(exports, "networkPack", networkPack);
  define(exports, "networkForward", networkForward);
  define(exports, "networkPretrain", networkPretrain);
  define(exports, "contrastiveStart", contrastiveStart);
  define(exports, "contrastiveStep", contrastiveStep);
  define(exports, "contrastiveSave", contrastiveSave);
  define(exports, "contrastiveResume", contrastiveResume);
}

}  // namespace pinna::binding
