#include "addon.h"
#include "direction/array.h"
#include "direction/weights.h"
#include "handle.h"

namespace pinna::binding {
namespace {

int64_t timeOf(const Value& value) { return static_cast<int64_t>(value.number(-0x1p52, 0x1p52)); }

Napi::Value newArray(const Call& call) {
  std::vector<std::optional<Position>> channels;
  for (const Value& channel : call(0, "the positions").list()) {
    const std::vector<Value> axes = channel.list();
    if (!axes.empty() && axes.size() != 3) channel.refuse("three numbers, or none");
    channels.emplace_back();
    if (!axes.empty())
      channels.back() = Position{axes[0].real(-100, 100), axes[1].real(-100, 100), axes[2].real(-100, 100)};
  }
  return newHandle<MicrophoneArray>(call.env, channels);
}

Napi::Value arraySpectrum(const Call& call) {
  const int64_t from = timeOf(call(1, "the start")), end = timeOf(call(2, "the end"));
  Napi::Float32Array power = newFloats(call.env, kArrayBins);
  share<MicrophoneArray>(call(0, "the array"))->spectrum(from, end, power.Data());
  return power;
}

Napi::Value arrayLocate(const Call& call) {
  const int64_t from = timeOf(call(1, "the start")), end = timeOf(call(2, "the end"));
  const auto array = share<MicrophoneArray>(call(0, "the array"));
  const Value expected = call(4, "the expected spectrum");
  const std::optional<float> degrees = array->locate(from, end, call(3, "the background").exactly(kArrayBins),
                                                     expected.given() ? expected.exactly(kArrayBins) : Floats());
  return degrees ? toJs(call.env, *degrees) : call.env.Undefined();
}

}  // namespace

void exportDirection(Napi::Object exports) {
  define(exports, "newArray", newArray);
  define(exports, "arraySpectrum", arraySpectrum);
  define(exports, "arrayLocate", arrayLocate);
}

}  // namespace pinna::binding
