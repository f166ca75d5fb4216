#include "encoder/describer.h"

#include "addon.h"
#include "handle.h"
#include "heard.h"
#include "job.h"
#include "layers.h"

namespace pinna::binding {
namespace {

/// A describer, and the weights that it may share with others.
struct Encoder {
  explicit Encoder(std::shared_ptr<const Network> shared) : network(std::move(shared)), describer(*network) {}

  std::shared_ptr<const Network> network;
  Describer describer;
};

struct Description {
  std::vector<float> values, contour;
  float clarity;
};

Description describeOne(Describer& describer, const Heard& heard) {
  std::vector<float> values(describer.size());
  const float clarity = describer.describe(heard, values.data());
  return {std::move(values), {describer.contour().begin(), describer.contour().end()}, clarity};
}

Napi::Value toJs(Napi::Env env, const Description& description) {
  return object(env, {{"values", binding::toJs(env, description.values)},
                      {"contour", binding::toJs(env, description.contour)},
                      {"clarity", binding::toJs(env, description.clarity)}});
}

Lease<Encoder> encoderOf(const Call& call) { return lease<Encoder>(call(0, "the describer")); }

Napi::Value newDescriber(const Call& call) {
  const Value weights = call(1, "the weights");
  const auto network = std::make_shared<Network>(readNetwork(call(0, "the encoder"), &weights));
  return newHandle<Encoder>(call.env, network);
}

Napi::Value describerFork(const Call& call) {
  return newHandle<Encoder>(call.env, peek<Encoder>(call(0, "the describer")).network);
}

Napi::Value describe(const Call& call) {
  const auto encoder = encoderOf(call);
  return toJs(call.env, describeOne(encoder->describer, HeardValue(call(1, "the sound")).view()));
}

Napi::Value describeAll(const Call& call) {
  const auto encoder = encoderOf(call);
  const std::vector<Value> list = call(1, "the sounds").list();
  Examples arrays;
  for (const HeardValue& sound : std::vector<HeardValue>(list.begin(), list.end())) {
    const Heard heard = sound.view();
    arrays.insert(arrays.end(), {heard.power, {heard.background, kBands}});
  }
  const auto sounds = std::make_shared<OwnedExamples>("describing examples", arrays);
  return startJob(call.env, [=]() -> Finish {
    std::vector<Description> descriptions;
    const Examples& views = sounds->views();
    for (size_t i = 0; i < views.size(); i += 2)
      descriptions.push_back(describeOne(encoder->describer, {views[i], views[i + 1].data}));
    return [descriptions = std::move(descriptions)](Napi::Env env) { return toJsList(env, descriptions); };
  });
}

}  // namespace

void exportDescriber(Napi::Object exports) {
  define(exports, "newDescriber", newDescriber);
  define(exports, "describerFork", describerFork);
  define(exports, "describe", describe);
  define(exports, "describeAll", describeAll);
}

}  // namespace pinna::binding
