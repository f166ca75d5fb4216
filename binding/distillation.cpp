#include "encoder/distillation.h"

#include "addon.h"
#include "checkpoint.h"
#include "convnet/packing.h"
#include "handle.h"
#include "job.h"
#include "layers.h"

namespace pinna::binding {
namespace {

Lease<Distillation> trainerOf(const Call& call) { return lease<Distillation>(call(0, "the trainer")); }

Napi::Value newDistillation(const Call& call) {
  Network network = readNetwork(call(0, "the network"));
  Random random(call(1, "the seed").seed());
  network.randomise(random);
  const Value given = call(2, "the settings");
  DistillationSettings settings{{}, given["weightDecay"].real(0, 1), given["threads"].integer(1, 256)};
  for (const Value& size : given["heads"].list()) settings.heads.push_back(size.integer(1, 1 << 16));
  return newHandle<Distillation>(call.env, std::move(network), settings);
}

Napi::Value distillationStep(const Call& call) {
  const auto trainer = trainerOf(call);
  const float rate = call(2, "the rate").real(0, 1);
  const bool rounded = call(3, "the rounding").flag();
  const auto batch = std::make_shared<OwnedExamples>("encoder training", call(1, "the batch").examples());
  return startJob(call.env, [=]() -> Finish {
    const std::vector<float> losses = trainer->evaluate(batch->views(), rounded);
    trainer->update(rate);
    return [losses](Napi::Env env) { return toJs(env, losses); };
  });
}

Napi::Value distillationSave(const Call& call) { return saveState(call.env, *trainerOf(call)); }

Napi::Value distillationResume(const Call& call) { return resumeState(call, *trainerOf(call)); }

Napi::Value distillationPack(const Call& call) {
  const std::vector<uint8_t> bytes = packWeights(trainerOf(call)->network());
  return Napi::Buffer<uint8_t>::Copy(call.env, bytes.data(), bytes.size());
}

}  // namespace

void exportDistillation(Napi::Object exports) {
  define(exports, "newDistillation", newDistillation);
  define(exports, "distillationStep", distillationStep);
  define(exports, "distillationSave", distillationSave);
  define(exports, "distillationResume", distillationResume);
  define(exports, "distillationPack", distillationPack);
}

}  // namespace pinna::binding
