#include "addon.h"
#include "checkpoint.h"
#include "convnet/pretrain.h"
#include "job.h"
#include "model.h"

namespace pinna::binding {
namespace {

Napi::Value networkPretrain(const Call& call) {
  const auto model = trainableOf(call);
  const Value given = call(2, "the settings");
  const int layer = given["layer"].integer(0, 1 << 20);
  const PretrainSettings settings{given["patches"].integer(1, 1 << 24),
                                  given["epochs"].integer(0, 1 << 20),
                                  given["batch"].integer(1, 1 << 16),
                                  {1, given["rate"].real(0, 10)}};
  const auto examples = std::make_shared<OwnedExamples>("pre-training", call(1, "the examples").examples());
  return startJob(call.env, [=] {
    return resultOf(pretrainLayer(model->network, layer, examples->views(), settings, model->random));
  });
}

Napi::Value contrastiveStart(const Call& call) {
  const auto model = trainableOf(call);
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
    const float loss = started(model->contrastive).evaluate(batch->views(), families);
    started(model->contrastive).update(rate);
    return resultOf(loss);
  });
}

Napi::Value contrastiveSave(const Call& call) { return saveState(call.env, started(modelOf(call)->contrastive)); }

Napi::Value contrastiveResume(const Call& call) { return resumeState(call, started(modelOf(call)->contrastive)); }

Napi::Value classifierStart(const Call& call) {
  const auto model = trainableOf(call);
  const Value given = call(3, "the settings");
  const ClassifierSettings settings{given["stride"].integer(1, 1 << 10), given["batch"].integer(1, 1 << 16),
                                    given["threads"].integer(1, 256)};
  const int heldOut = given["heldOut"].integer(0, 1 << 20);
  const Examples spectrograms = call(1, "the spectrograms").examples();
  model->classifier.emplace(model->network, spectrograms, call(2, "the labels").integers(), heldOut, settings);
  return call.env.Undefined();
}

Napi::Value classifierEpoch(const Call& call) {
  const auto model = modelOf(call);
  const float rate = call(1, "the rate").real(0, 1);
  return startJob(call.env, [=]() -> Finish {
    const Score training = started(model->classifier).learn(rate, model->random),
                validation = started(model->classifier).validate();
    return [=](Napi::Env env) {
      return object(env, {{"loss", toJs(env, training.loss)},
                          {"accuracy", toJs(env, training.accuracy)},
                          {"validationLoss", toJs(env, validation.loss)},
                          {"validationAccuracy", toJs(env, validation.accuracy)}});
    };
  });
}

}  // namespace

void exportNetworkTraining(Napi::Object exports) {
  define(exports, "networkPretrain", networkPretrain);
  define(exports, "contrastiveStart", contrastiveStart);
  define(exports, "contrastiveStep", contrastiveStep);
  define(exports, "contrastiveSave", contrastiveSave);
  define(exports, "contrastiveResume", contrastiveResume);
  define(exports, "classifierStart", classifierStart);
  define(exports, "classifierEpoch", classifierEpoch);
}

}  // namespace pinna::binding
