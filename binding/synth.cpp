#include <cstring>

#include "addon.h"
#include "audio/spectrum.h"
#include "synth/note.h"
#include "values.h"

namespace pinna::binding {
namespace {

Napi::Value renderNotes(const Call& call) {
  constexpr size_t kNoteSize = sizeof(Note) / sizeof(float);
  const int length = call(1, "the length").integer(0, 600 * kRate);
  Random random(call(2, "the seed").seed());
  const ConstFloats notes = call(0, "the notes").floats(kNoteSize);
  Floats scratch;
  const Workspace memory("the synthesiser", [&](Plan& plan) { scratch = plan.take(length); });
  Napi::Float32Array samples = newFloats(call.env, length);
  for (size_t at = 0; at < notes.size; at += kNoteSize) {
    Note note{};
    std::memcpy(&note, notes.data + at, sizeof note);
    renderNote(note, random, scratch, {samples.Data(), scratch.size});
  }
  return samples;
}

}  // namespace

void exportSynth(Napi::Object exports) { define(exports, "renderNotes", renderNotes); }

}  // namespace pinna::binding
