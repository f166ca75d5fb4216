#include "addon.h"
#include "encoders.h"
#include "excerpt.h"
#include "job.h"
#include "layers.h"

namespace pinna::binding {
namespace {

using Encoder = SharedExcerptEncoder;

struct Description {
  std::vector<float> values;
  float clarity;
};

Description describeOne(ExcerptEncoder& encoder, const MelExcerpt& excerpt) {
  std::vector<float> values(encoder.size());
  const float clarity = encoder.describe(excerpt, values.data());
  return {std::move(values), clarity};
}

Napi::Value toJs(Napi::Env env, const Description& description) {
  return object(
      env, {{"values", binding::toJs(env, description.values)}, {"clarity", binding::toJs(env, description.clarity)}});
}

Napi::Value newExcerptEncoder(const Call& call) {
  const Value weights = call(1, "the weights");
  const auto network = std::make_shared<Network>(readNetwork(call(0, "the encoder"), &weights));
  return newHandle<Encoder>(call.env, network);
}

Napi::Value describe(const Call& call) {
  const auto encoder = Encoder::of(call);
  return toJs(call.env, describeOne(encoder->encoder, ExcerptValue(call(1, "the sound")).view()));
}

Napi::Value describeAll(const Call& call) {
  const auto encoder = Encoder::of(call);
  const std::vector<Value> list = call(1, "the sounds").list();
  Examples arrays;
  for (const ExcerptValue& sound : std::vector<ExcerptValue>(list.begin(), list.end())) {
    const MelExcerpt excerpt = sound.view();
    arrays.insert(arrays.end(), {excerpt.power, {excerpt.background, kBands}});
  }
  const auto sounds = std::make_shared<OwnedExamples>("describing examples", arrays);
  return startJob(call.env, [=]() -> Finish {
    std::vector<Description> descriptions;
    const Examples& views = sounds->views();
    for (size_t i = 0; i < views.size(); i += 2)
      descriptions.push_back(describeOne(encoder->encoder, {views[i], views[i + 1].data}));
    return [descriptions = std::move(descriptions)](Napi::Env env) { return toJsList(env, descriptions); };
  });
}

}  // namespace

void exportExcerptEncoder(Napi::Object exports) {
  define(exports, "newExcerptEncoder", newExcerptEncoder);
  define(exports, "excerptEncoderFork", Encoder::fork);
  define(exports, "describe", describe);
  define(exports, "describeAll", describeAll);
}

}  // namespace pinna::binding
