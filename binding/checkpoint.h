// A trainer's state as one Float32Array.
#pragma once

#include "values.h"

namespace pinna::binding {

template <class Trainer>
Napi::Value saveState(Napi::Env env, const Trainer& trainer) {
  std::vector<float> state;
  for (const Floats part : trainer.state()) state.insert(state.end(), part.begin(), part.end());
  return toJs(env, state);
}

/// The call's arguments 1 and 2 are the state and the steps taken.
template <class Trainer>
Napi::Value resumeState(const Call& call, Trainer& trainer) {
  size_t size = 0;
  for (const Floats part : trainer.state()) size += part.size;
  trainer.setSteps(call(2, "the steps").integer(0, 1 << 30));
  const float* saved = call(1, "the state").exactly(size).data;
  for (const Floats part : trainer.state()) {
    copy({saved, part.size}, part.data);
    saved += part.size;
  }
  return call.env.Undefined();
}

}  // namespace pinna::binding
