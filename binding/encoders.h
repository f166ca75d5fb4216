#pragma once

#include "encoder/excerpt.h"
#include "encoder/stream.h"
#include "handle.h"

namespace pinna::binding {

/// An encoder, and the weights that it shares with its forks.
template <class Weights, class Encoder>
struct Shared {
  explicit Shared(std::shared_ptr<const Weights> given) : weights(std::move(given)), encoder(*weights) {}

  static Lease<Shared> of(const Call& call) { return lease<Shared>(call(0, "the encoder")); }
  static Napi::Value fork(const Call& call) {
    return newHandle<Shared>(call.env, peek<Shared>(call(0, "the encoder")).weights);
  }

  std::shared_ptr<const Weights> weights;
  Encoder encoder;
};

using SharedStreamEncoder = Shared<StreamNetworks, StreamEncoder>;
using SharedExcerptEncoder = Shared<Network, ExcerptEncoder>;

}  // namespace pinna::binding
