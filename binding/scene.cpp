#include "audio/scene.h"

#include "acoustics.h"
#include "addon.h"
#include "core/threads.h"

namespace pinna::binding {
namespace {

Napi::Value mixScene(const Call& call) {
  const Value given = call(0, "the scene");
  const size_t hops = given["hops"].integer(1, 1 << 14);
  Random random(given["seed"].seed());
  Microphone microphone{given["hiss"].real(-300, 60), given["compression"].real(0, 1), nullptr};
  const Value response = given["response"];
  std::vector<Track> tracks;
  std::vector<Value> powers;
  for (const Value& track : given["tracks"].list()) {
    tracks.push_back(
        {readAcoustics(track), track["at"].integer(-(1 << 20), 1 << 20), track["decibels"].real(-120, 60), {}});
    powers.push_back(track["power"]);
  }
  microphone.response = response.exactly(kBands).data;
  for (size_t i = 0; i < tracks.size(); i++) tracks[i].power = powers[i].floats(kBands, 1);
  Napi::Float32Array power = newFloats(call.env, hops * kHopFrames * kBands);
  Napi::Float32Array audible = newFloats(call.env, tracks.size() * hops);
  Napi::Float32Array loudness = newFloats(call.env, tracks.size() * hops);
  const auto view = [](Napi::Float32Array& array) { return Floats(array.Data(), array.ElementLength()); };
  {
    const FlushDenormals flush;
    mix(tracks, microphone, random, {view(power), view(audible), view(loudness)});
  }
  return object(call.env, {{"power", power}, {"audible", audible}, {"loudness", loudness}});
}

}  // namespace

void exportScenes(Napi::Object exports) { define(exports, "mixScene", mixScene); }

}  // namespace pinna::binding
