#pragma once

#include <optional>

#include "convnet/classifier.h"
#include "convnet/contrastive.h"
#include "handle.h"

namespace pinna::binding {

/// A network, a pass to run it with, and its trainer while it has one.
struct Model {
  Model(Network built, Random random)
      : network(std::move(built)),
        pass(network),
        random(random),
        memory("the network", [&](Plan& plan) { pass.plan(plan); }) {}

  Network network;
  Pass pass;
  Random random;
  Workspace memory;
  std::optional<ContrastiveTrainer> contrastive;
  std::optional<ClassifierTrainer> classifier;
};

inline Lease<Model> modelOf(const Call& call) { return lease<Model>(call(0, "the network")); }

template <class Trainer>
Trainer& started(std::optional<Trainer>& trainer) {
  if (!trainer) throw Error("invalid-argument", "that training has not been started");
  return *trainer;
}

}  // namespace pinna::binding
