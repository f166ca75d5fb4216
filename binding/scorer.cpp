#include "encoder/scorer.h"

#include "addon.h"
#include "core/threads.h"
#include "encoder/room.h"
#include "model.h"

namespace pinna::binding {
namespace {

/// A scorer, and the bank that it keeps alive.
struct Scoring {
  Scoring(const Head& head, std::shared_ptr<const Network> shared) : bank(std::move(shared)), scorer(head, *bank) {}

  std::shared_ptr<const Network> bank;
  Scorer scorer;
};

Napi::Value newScorer(const Call& call) {
  constexpr int kMost = 1 << 12;
  const Value given = call(0, "the head");
  Head head{given["first"].integer(0, kMost),
            given["size"].integer(1, kMost),
            given["activity"].integer(0, kMost),
            given["onset"].integer(0, kMost),
            given["neighbours"].integer(1, kMost),
            given["behind"].flag(),
            given["kept"].real(0, 1),
            {},
            {}};
  const Value whitening = given["whitening"], prototypes = given["prototypes"], bank = given["bank"];
  head.whitening = whitening.exactly(static_cast<size_t>(head.size) * head.size);
  head.prototypes = prototypes.floats(head.size, 1);
  return newHandle<Scoring>(call.env, head, peek<Model>(bank).shared);
}

Napi::Value scorerPush(const Call& call) {
  const auto scoring = lease<Scoring>(call(0, "the scorer"));
  Scorer& scorer = scoring->scorer;
  const size_t width = call(2, "the width").integer(static_cast<int>(scorer.reach()), 1 << 16);
  const ConstFloats outputs = call(1, "the outputs").floats(width);
  Napi::Float32Array scores = newFloats(call.env, outputs.size / width * scorer.width());
  const FlushDenormals flush;
  for (size_t hop = 0; hop < outputs.size / width; hop++)
    scorer.push(outputs.row(hop, width), scores.Data() + hop * scorer.width());
  return scores;
}

Napi::Value newRoom(const Call& call) { return newHandle<Room>(call.env, call(0, "the size").integer(1, 1 << 12)); }

Napi::Value roomHear(const Call& call) {
  const auto room = lease<Room>(call(0, "the room"));
  const int taught = call(2, "the taught hops").integer(0, 1 << 20);
  room->hear(call(1, "the embedding").exactly(room->size()).data, taught);
  return call.env.Undefined();
}

Napi::Value roomFamiliarity(const Call& call) {
  const auto room = lease<Room>(call(0, "the room"));
  return toJs(call.env, room->familiarity(call(1, "the direction").exactly(room->size()).data));
}

}  // namespace

void exportScorer(Napi::Object exports) {
  define(exports, "newScorer", newScorer);
  define(exports, "scorerPush", scorerPush);
  define(exports, "newRoom", newRoom);
  define(exports, "roomHear", roomHear);
  define(exports, "roomFamiliarity", roomFamiliarity);
}

}  // namespace pinna::binding
