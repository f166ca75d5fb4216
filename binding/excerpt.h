#pragma once

#include "audio/masking.h"
#include "values.h"

namespace pinna::binding {

/// Reads a MelExcerpt from `{ power, background }`. Call `view` last, as a getter could free the arrays.
class ExcerptValue {
 public:
  explicit ExcerptValue(const Value& value) : power_(value["power"]), background_(value["background"]) {}

  MelExcerpt view() const { return {power_.floats(kBands, 1), background_.exactly(kBands).data}; }

 private:
  Value power_, background_;
};

inline Napi::Value toJs(Napi::Env env, const MelExcerpt& excerpt) {
  return object(env, {{"power", toJs(env, excerpt.power)}, {"background", toJs(env, {excerpt.background, kBands})}});
}

}  // namespace pinna::binding
