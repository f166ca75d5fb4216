#include "addon.h"
#include "handle.h"
#include "job.h"
#include "mtrnn/learner.h"
#include "mtrnn/replay.h"

namespace pinna::binding {
namespace {

MtrnnShape readShape(const Value& value) {
  return {value["io"].integer(1, 512), value["fast"].integer(1, 1024), value["slow"].integer(1, 256),
          value["ioTau"].real(1, 1e9), value["fastTau"].real(1, 1e9),  value["slowTau"].real(1, 1e9),
          value["beta"].real(0, 1)};
}

const float* weightsOf(const Value& value, const MtrnnShape& shape) {
  return value.exactly(static_cast<size_t>(shape.nodes()) * shape.nodes()).data;
}

Napi::Value newMtrnnLearner(const Call& call) {
  const MtrnnShape shape = readShape(call(0, "the shape"));
  const Value given = call(4, "the settings");
  const MtrnnLearning settings{given["optimiser"].choice({"descent", "adam"}) == 1, given["weightRate"].real(0, 1e6),
                               given["slowRate"].real(0, 1e6), given["threads"].integer(1, 256)};
  const Examples sequences = call(2, "the sequences").examples();
  const float* slow = call(3, "the initial Cs").exactly(sequences.size() * shape.slow).data;
  return newHandle<MtrnnLearner>(call.env, shape, sequences, weightsOf(call(1, "the weights"), shape), slow, settings);
}

Napi::Value mtrnnLearn(const Call& call) {
  const auto learner = lease<MtrnnLearner>(call(0, "the learner"));
  const int epochs = call(1, "the epochs").integer(1, 1 << 30);
  return startJob(call.env, [=] { return resultOf(learner->learn(epochs)); });
}

Napi::Value mtrnnLearned(const Call& call) {
  const auto learner = lease<MtrnnLearner>(call(0, "the learner"));
  const size_t nodes = learner->shape().nodes();
  Napi::Float32Array weights = newFloats(call.env, nodes * nodes);
  learner->weights().save(learner->shape(), weights.Data());
  return object(call.env, {{"weights", weights}, {"slow", toJs(call.env, learner->initialSlow())}});
}

Napi::Value mtrnnErrors(const Call& call) {
  const MtrnnShape shape = readShape(call(0, "the shape"));
  const ConstFloats starts = call(3, "the initial Cs").floats(shape.slow, 1);
  MtrnnReplay replay(shape, weightsOf(call(1, "the weights"), shape), call(2, "the sequence").floats(),
                     static_cast<int>(starts.size / shape.slow));
  return toJs(call.env, replay.run(starts.data));
}

Napi::Value mtrnnOutputs(const Call& call) {
  const MtrnnShape shape = readShape(call(0, "the shape"));
  const ConstFloats sequence = call(2, "the sequence").floats();
  MtrnnReplay replay(shape, weightsOf(call(1, "the weights"), shape), sequence, 1);
  replay.run(call(3, "the initial Cs").exactly(shape.slow).data);
  Napi::Float32Array outputs = newFloats(call.env, static_cast<size_t>(replay.steps()) * shape.nodes());
  for (ptrdiff_t step = 0; step < replay.steps(); step++)
    std::copy_n(replay.output(0, static_cast<int>(step)), shape.nodes(), outputs.Data() + step * shape.nodes());
  return outputs;
}

Napi::Value mtrnnRecognise(const Call& call) {
  const MtrnnShape shape = readShape(call(0, "the shape"));
  const int iterations = call(4, "the iterations").integer(1, 10000);
  Napi::Float32Array slow = toJs(call.env, call(3, "the initial Cs").exactly(shape.slow));
  const float error = recognise(shape, weightsOf(call(1, "the weights"), shape), call(2, "the sequence").floats(),
                                iterations, {slow.Data(), slow.ElementLength()});
  return object(call.env, {{"slow", slow}, {"error", toJs(call.env, error)}});
}

}  // namespace

void exportMtrnn(Napi::Object exports) {
  define(exports, "newMtrnnLearner", newMtrnnLearner);
  define(exports, "mtrnnLearn", mtrnnLearn);
  define(exports, "mtrnnLearned", mtrnnLearned);
  define(exports, "mtrnnErrors", mtrnnErrors);
  define(exports, "mtrnnOutputs", mtrnnOutputs);
  define(exports, "mtrnnRecognise", mtrnnRecognise);
}

}  // namespace pinna::binding
