// Layer-wise pre-training: a layer learns as an ordinary RBM on patches cut from its input (Niwa et al., section 3.1).
#pragma once

#include "convnet/network.h"
#include "core/examples.h"
#include "rbm/rbm.h"

namespace pinna {

struct PretrainSettings {
  int patches, epochs, batch;
  CdSettings cd;
};

/// Sets layer `index` from a Gaussian RBM, scaled so that each map starts with zero mean and unit variance
/// before its ReLU. The layers below must be trained already. Returns the last epoch's reconstruction error.
double pretrainLayer(Network& network, size_t index, const Examples& examples, const PretrainSettings& settings,
                     Random& random);

}  // namespace pinna
