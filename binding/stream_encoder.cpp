#include "addon.h"
#include "encoders.h"
#include "job.h"
#include "layers.h"

namespace pinna::binding {
namespace {

using Stream = SharedStreamEncoder;

Napi::Value newStreamEncoder(const Call& call) {
  const Value given = call(0, "the encoder"), weights = given["weights"], readoutWeights = given["readoutWeights"];
  std::vector<int> tapped;
  for (const Value& index : given["tapped"].list()) tapped.push_back(index.integer(0, 1 << 10));
  Network body = readNetwork(given["network"], &weights), readout = readNetwork(given["readout"], &readoutWeights);
  return newHandle<Stream>(
      call.env, std::make_shared<StreamNetworks>(StreamNetworks{std::move(body), tapped, std::move(readout)}));
}

Napi::Value encodeClip(const Call& call) {
  const auto stream = Stream::of(call);
  stream->encoder.restart();
  const ConstFloats power = call(1, "the power").floats(kBands);
  Napi::Float32Array outputs = newFloats(call.env, stream->encoder.hopsFor(power) * stream->encoder.width());
  stream->encoder.push(power, outputs.Data());
  return outputs;
}

Napi::Value encodeClips(const Call& call) {
  const auto stream = Stream::of(call);
  const auto clips = std::make_shared<OwnedExamples>("encoding clips", call(1, "the clips").examples());
  for (const ConstFloats power : clips->views()) require(power.size % kBands == 0, "a clip must have whole frames");
  return startJob(call.env, [=]() -> Finish {
    std::vector<std::vector<float>> outputs;
    for (const ConstFloats power : clips->views()) {
      stream->encoder.restart();
      outputs.emplace_back(stream->encoder.hopsFor(power) * stream->encoder.width());
      stream->encoder.push(power, outputs.back().data());
    }
    return [outputs = std::move(outputs)](Napi::Env env) { return toJsList(env, outputs); };
  });
}

}  // namespace

void exportStreamEncoder(Napi::Object exports) {
  define(exports, "newStreamEncoder", newStreamEncoder);
  define(exports, "encoderFork", Stream::fork);
  define(exports, "encodeClip", encodeClip);
  define(exports, "encodeClips", encodeClips);
}

}  // namespace pinna::binding
