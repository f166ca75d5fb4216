#include "addon.h"
#include "audio/flux.h"
#include "audio/warping.h"
#include "excerpt.h"

namespace pinna::binding {
namespace {

constexpr int kMostFrames = 1 << 20;

Napi::Value fluxPeaks(const Call& call) {
  const ExcerptValue given(call(0, "the sound"));
  const int window = call(1, "the window").integer(1, 100);
  const float leastDepth = call(3, "the least depth").real(0, 100);
  const MelExcerpt excerpt = given.view();
  const auto peaks =
      Flux(excerpt.power, excerpt.background).peaks(window, call(2, "the bands").exactly(kBands).data, leastDepth);
  Napi::Array list = Napi::Array::New(call.env, peaks.size());
  for (uint32_t i = 0; i < peaks.size(); i++) {
    const FluxPeak& peak = peaks[i];
    list.Set(i, object(call.env, {{"frame", toJs(call.env, peak.frame)},
                                  {"level", toJs(call.env, peak.level)},
                                  {"depth", toJs(call.env, peak.depth)},
                                  {"attack", toJs(call.env, peak.attack)},
                                  {"spectrum", toJs(call.env, {peak.spectrum.data(), kBands})},
                                  {"weights", toJs(call.env, {peak.weights.data(), kBands})}}));
  }
  return list;
}

Napi::Value strokeLengths(const Call& call) {
  struct Onset {
    int frame;
    float least;
    Value weights;
  };
  const ExcerptValue given(call(0, "the sound"));
  const float fall = call(2, "the fall").real(0, 100);
  const int longestDip = call(3, "the longest dip").integer(1, kMostFrames);
  std::vector<Onset> onsets;
  for (const Value& peak : call(1, "the peaks").list())
    onsets.push_back({peak["frame"].integer(0, kMostFrames), peak["level"].real(-1e3, 1e3) - fall, peak["weights"]});
  const MelExcerpt excerpt = given.view();
  const Flux flux(excerpt.power, excerpt.background);
  std::vector<float> lengths;
  for (size_t i = 0; i < onsets.size(); i++) {
    const auto& [frame, least, weights] = onsets[i];
    const int end = i + 1 < onsets.size() ? onsets[i + 1].frame : kMostFrames;
    lengths.push_back(static_cast<float>(flux.length(frame, end, weights.exactly(kBands).data, least, longestDip)));
  }
  return toJs(call.env, lengths);
}

Napi::Value wordDistance(const Call& call) {
  const ExcerptValue one(call(0, "the word")), other(call(1, "the other word"));
  return toJs(call.env, warpedDistance(one.view(), other.view()));
}

}  // namespace

void exportPatterns(Napi::Object exports) {
  define(exports, "fluxPeaks", fluxPeaks);
  define(exports, "strokeLengths", strokeLengths);
  define(exports, "warpedDistance", wordDistance);
}

}  // namespace pinna::binding
