#pragma once

#include <optional>

#include "convnet/classifier.h"
#include "convnet/contrastive.h"
#include "handle.h"

namespace pinna::binding {

/// A network, a pass to run it with, and its trainer while it has one.
struct Model {
  Model(Network built, Random random)
      : shared(std::make_shared<Network>(std::move(built))),
        network(*shared),
        pass(network),
        random(random),
        memory("the network", [&](Plan& plan) { pass.plan(plan); }) {}

  std::shared_ptr<Network> shared;  // a scorer may outlive the handle
  Network& network;
  Pass pass;
  Random random;
  Workspace memory;
  std::optional<ContrastiveTrainer> contrastive;
  std::optional<ClassifierTrainer> classifier;
};

inline Lease<Model> modelOf(const Call& call) { return lease<Model>(call(0, "the network")); }

inline Lease<Model> trainableOf(const Call& call) {
  Lease<Model> model = modelOf(call);
  require(model->network.parameters().size > 0, "a packed network cannot be trained");
  return model;
}

template <class Trainer>
Trainer& started(std::optional<Trainer>& trainer) {
  if (!trainer) throw Error("invalid-argument", "that training has not been started");
  return *trainer;
}

}  // namespace pinna::binding
