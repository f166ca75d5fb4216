#include "rbm/rbm.h"

#include "addon.h"
#include "handle.h"
#include "job.h"

namespace pinna::binding {
namespace {

RbmShape readShape(const Value& value) {
  return {value["visible"].integer(1, 1 << 14), value["hidden"].integer(1, 1 << 14),
          value["units"].choice({"bernoulli", "gaussian"}) == 1};
}

struct RbmLearner {
  RbmLearner(RbmShape shape, int batch, ConstFloats data, CdSettings settings, uint32_t seed)
      : rbm(shape, batch), rows("RBM training", {data}), settings(settings), random(seed) {}

  Rbm rbm;
  OwnedExamples rows;
  CdSettings settings;
  Random random;
};

Napi::Value newRbmLearner(const Call& call) {
  const RbmShape shape = readShape(call(0, "the shape"));
  const Value given = call(3, "the settings");
  const CdSettings settings{given["gibbsSteps"].integer(1, 1000), given["rate"].real(0, 1e6)};
  const int batch = given["batch"].integer(1, 1 << 14);
  const uint32_t seed = given["seed"].seed();
  const ConstFloats parameters = call(1, "the parameters").exactly(shape.parameterCount());
  const Napi::Value handle =
      newHandle<RbmLearner>(call.env, shape, batch, call(2, "the data").floats(shape.visible, 1), settings, seed);
  copy(parameters, lease<RbmLearner>({handle, "the learner"})->rbm.parameters().data);
  return handle;
}

Napi::Value rbmLearn(const Call& call) {
  const auto learner = lease<RbmLearner>(call(0, "the learner"));
  const int epochs = call(1, "the epochs").integer(1, 1 << 30);
  return startJob(call.env, [=] {
    double error = 0;
    for (int epoch = 0; epoch < epochs; epoch++)
      error = learner->rbm.learn(learner->rows.views()[0], learner->settings, learner->random);
    return resultOf(error);
  });
}

Napi::Value rbmLearned(const Call& call) {
  return toJs(call.env, lease<RbmLearner>(call(0, "the learner"))->rbm.parameters());
}

Napi::Value rbmApply(const Call& call) {
  enum { kHidden, kReconstruction, kFreeEnergy };
  const RbmShape shape = readShape(call(0, "the shape"));
  const int wanted = call(3, "the result").choice({"hidden", "reconstruction", "freeEnergy"});
  const ConstFloats data = call(2, "the data").floats(shape.visible);
  const size_t rows = data.size / shape.visible;
  Rbm rbm(shape, 48);
  copy(call(1, "the parameters").exactly(shape.parameterCount()), rbm.parameters().data);
  require(rows <= (size_t{1} << 28) / shape.hidden, "the data has too many rows");
  Napi::Float32Array result = newFloats(call.env, wanted == kHidden           ? rows * shape.hidden
                                                  : wanted == kReconstruction ? data.size
                                                                              : rows);
  if (wanted == kHidden) rbm.hiddenMeans(data, result.Data());
  if (wanted == kReconstruction) rbm.reconstruct(data, result.Data());
  if (wanted == kFreeEnergy) rbm.freeEnergy(data, result.Data());
  return result;
}

}  // namespace

void exportRbm(Napi::Object exports) {
  define(exports, "newRbmLearner", newRbmLearner);
  define(exports, "rbmLearn", rbmLearn);
  define(exports, "rbmLearned", rbmLearned);
  define(exports, "rbmApply", rbmApply);
}

}  // namespace pinna::binding
