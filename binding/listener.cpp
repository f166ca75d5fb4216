#include "encoder/listener.h"

#include "addon.h"
#include "encoders.h"
#include "model.h"

namespace pinna::binding {
namespace {

constexpr int kMostOutputs = 1 << 12;

Embedding readEmbedding(const Value& value) {
  return {value["first"].integer(0, kMostOutputs), value["size"].integer(1, kMostOutputs),
          value["activity"].integer(0, kMostOutputs), value["onset"].integer(0, kMostOutputs)};
}

Scorer readScorer(const Value& value) {
  Head head{readEmbedding(value["embedding"]),
            value["neighbours"].integer(1, kMostOutputs),
            value["behind"].flag(),
            value["kept"].real(0, 1),
            {},
            {}};
  const Value whitening = value["whitening"], prototypes = value["prototypes"], bank = value["bank"]["handle"];
  const size_t size = head.embedding.size;
  head.whitening = whitening.exactly(size * size);
  head.prototypes = prototypes.floats(size, 1);
  return {head, peek<Model>(bank).shared};
}

Lease<Listener> listenerOf(const Call& call) { return lease<Listener>(call(0, "the listener")); }

Napi::Value newListener(const Call& call) {
  const Embedding foreground = readEmbedding(call(1, "the foreground"));
  return newHandle<Listener>(call.env, peek<SharedStreamEncoder>(call(0, "the encoder")).weights, foreground);
}

Napi::Value listenerScore(const Call& call) {
  std::vector<Scorer> scorers;
  for (const Value& head : call(1, "the heads").list()) scorers.push_back(readScorer(head));
  const auto listener = listenerOf(call);
  listener->score(std::move(scorers));
  return toJs(call.env, static_cast<double>(listener->width()));
}

Napi::Value listenerPush(const Call& call) {
  const auto listener = listenerOf(call);
  const auto taught = call(2, "the taught hops").integers();
  const Floats rows = call(3, "the rows").exactly(kBlockHops * listener->width());
  const Value input = call(1, "the input"), room = call(4, "the room for the power");
  const ConstFloats power = room.given()
                                ? listener->analyse(input.floats(), room.exactly(Listener::kBlockFrames * kBands).data)
                                : ConstFloats(input.floats(kBands));
  listener->push(power, taught, rows.data);
  return toJs(call.env, static_cast<double>(power.size) / kBands);
}

Napi::Value pooledForeground(const Call& call) {
  const Embedding embedding = readEmbedding(call(0, "the foreground"));
  const size_t width = call(2, "the width").integer(embedding.reach(), 1 << 16);
  Napi::Float32Array direction = newFloats(call.env, embedding.size);
  const float activity = poolForeground(embedding, call(1, "the outputs").floats(width), width, direction.Data());
  return object(call.env, {{"direction", direction}, {"activity", toJs(call.env, activity)}});
}

}  // namespace

void exportListener(Napi::Object exports) {
  define(exports, "newListener", newListener);
  define(exports, "listenerScore", listenerScore);
  define(exports, "listenerPush", listenerPush);
  define(exports, "poolForeground", pooledForeground);
}

}  // namespace pinna::binding
