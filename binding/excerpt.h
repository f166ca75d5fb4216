#pragma once

#include "audio/masking.h"
#include "values.h"

namespace pinna::binding {

/// Reads `{ power, background }`. Its views are taken when `view` is called.
class ExcerptValue {
 public:
  explicit ExcerptValue(const Value& value) : power_(value["power"]), background_(value["background"]) {}

  MelExcerpt view() const { return {power_.floats(kBands, 1), background_.exactly(kBands).data}; }

 private:
  Value power_, background_;
};

inline Napi::Value toJs(Napi::Env env, const MelExcerpt& heard) {
  return object(env, {{"power", toJs(env, heard.power)}, {"background", toJs(env, {heard.background, kBands})}});
}

}  // namespace pinna::binding
