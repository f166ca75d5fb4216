#include <array>

#include "acoustics.h"
#include "addon.h"
#include "audio/cepstrum.h"
#include "audio/degrade.h"
#include "audio/isolate.h"
#include "excerpt.h"
#include "handle.h"

namespace pinna::binding {
namespace {

Napi::Value newSpectrum(const Call& call) {
  return newHandle<Spectrum>(
      call.env, static_cast<Filterbank>(call(0, "the filterbank").choice({"mel", "gammatone", "bins", "hannBins"})));
}

Napi::Value spectrumProcess(const Call& call) {
  const auto spectrum = lease<Spectrum>(call(0, "the spectrum"));
  const ConstFloats samples = call(1, "the samples").floats();
  Napi::Float32Array power = newFloats(call.env, spectrum->framesFor(samples.size) * spectrum->bands());
  spectrum->process(samples, power.Data());
  return power;
}

Napi::Value mfccs(const Call& call) {
  const ConstFloats power = call(0, "the power").floats(kBands);
  Floats scratch;
  const Workspace memory("the MFCCs", [&](Plan& plan) { scratch = plan.take(power.size); });
  Napi::Float32Array coefficients = newFloats(call.env, power.size / kBands * kCepstra);
  mfcc(power, scratch, coefficients.Data());
  return coefficients;
}

Napi::Value smoothed(const Call& call) {
  const int first = call(1, "the first coefficient").integer(0, kCepstra - 1);
  const int width = call(2, "the width").integer(1, kCepstra - first), span = call(3, "the span").integer(1, 1000);
  const ConstFloats coefficients = call(0, "the coefficients").floats(kCepstra);
  Napi::Float32Array sequence = newFloats(call.env, coefficients.size / kCepstra * width);
  smoothSequence(coefficients, first, width, span, sequence.Data());
  return sequence;
}

Napi::Value masked(const Call& call) {
  const MelExcerpt excerpt = ExcerptValue(call(0, "the sound")).view();
  Napi::Float32Array power = newFloats(call.env, excerpt.power.size);
  mask(excerpt, {power.Data(), excerpt.power.size});
  return power;
}

Napi::Value levels(const Call& call) {
  const float peak = call(1, "the peak").real(kSilence, 1e30);
  Napi::Float32Array levels = toJs(call.env, call(0, "the power").floats());
  toLevels({levels.Data(), levels.ElementLength()}, peak, levels.Data());
  return levels;
}

Napi::Value maskedMaps(const Call& call) {
  const MelExcerpt excerpt = ExcerptValue(call(0, "the sound")).view();
  Floats levels;
  const Workspace memory("the masked levels", [&](Plan& plan) { levels = plan.take(excerpt.power.size); });
  Napi::Float32Array maps = newFloats(call.env, 2 * levels.size);
  maskedLevels(excerpt, levels, maps.Data());
  return maps;
}

Napi::Value degraded(const Call& call) {
  const Value given = call(1, "the conditions");
  const Conditions conditions{readAcoustics(given), given["snr"].real(-30, 120), given["depth"].real(0, 120),
                              given["slack"].real(0, 1)};
  Random random(given["seed"].seed());
  const ConstFloats noise = given["noise"].floats(kBands, 1), power = call(0, "the power").floats(kBands, 1);
  Floats buffer;
  const Workspace memory("a noisy copy",
                         [&](Plan& plan) { buffer = plan.take(power.size / kBands + kDegradeMargin, kBands); });
  std::array<float, kBands> background{};
  return toJs(call.env,
              MelExcerpt{degrade(power, conditions, noise, random, buffer, background.data()), background.data()});
}

Napi::Value isolated(const Call& call) {
  const Isolated found = isolate(call(0, "the power").floats(kBands, 1));
  return object(call.env, {{"first", toJs(call.env, found.first)},
                           {"end", toJs(call.env, found.end)},
                           {"salience", toJs(call.env, found.salience)},
                           {"background", toJs(call.env, {found.background.data(), kBands})}});
}

}  // namespace

void exportFeatures(Napi::Object exports) {
  define(exports, "newSpectrum", newSpectrum);
  define(exports, "spectrumProcess", spectrumProcess);
  define(exports, "isolate", isolated);
  define(exports, "mfcc", mfccs);
  define(exports, "smoothSequence", smoothed);
  define(exports, "mask", masked);
  define(exports, "levels", levels);
  define(exports, "maskedLevels", maskedMaps);
  define(exports, "degrade", degraded);
}

}  // namespace pinna::binding
