#include "convnet/pretrain.h"

#include "convnet/pass.h"
#include "core/error.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

/// Fills `patches` [count × taps] from random places. Rows take the examples in turn, so every batch is mixed.
void cutPatches(Pass& pass, const Layer& layer, size_t index, const Examples& examples, Floats patches,
                Random& random) {
  const size_t taps = layer.taps(), count = patches.size / taps;
  for (size_t example = 0; example < std::min(count, examples.size()); example++) {
    const LayerState& state = pass.patches(examples[example], index);
    const int cells = layer.output(state.frames).cells();
    for (size_t row = example; row < count; row += examples.size()) {
      const float* patch = state.input + state.cells[random.below(cells)];
      for (size_t tap = 0; tap < taps; tap++) patches.row(row, taps)[tap] = patch[state.taps[tap]];
    }
  }
}

/// Removes each tap's mean and scales all alike to unit variance. Returns that scale.
float standardise(Floats patches, int count, Floats means) {
  addRows(patches.data, count, static_cast<int>(means.size), 1 / static_cast<float>(count), means.data);
  double squares = 0;
  for (int row = 0; row < count; row++) {
    float* patch = patches.row(row, means.size);
    kernels().addScaled(patch, means.data, -1, means.size);
    squares += kernels().dot(patch, patch, means.size);
  }
  const auto scale = static_cast<float>(1 / std::sqrt(squares / static_cast<double>(patches.size) + 1e-8));
  for (float& value : patches) value *= scale;
  return scale;
}

}  // namespace

double pretrainLayer(Network& network, size_t index, const Examples& examples, const PretrainSettings& settings,
                     Random& random) {
  require(index < network.layers().size() && network.layers()[index].weighted(), "that layer has no weights");
  require(!examples.empty(), "pre-training needs at least one example");
  const Layer& layer = network.layers()[index];
  const int taps = layer.taps(), maps = layer.maps, count = settings.patches;
  Pass pass(network);
  Floats patches, means, drives;
  const Workspace memory("pre-training", [&](Plan& plan) {
    pass.plan(plan);
    patches = plan.take(count, taps);
    means = plan.take(taps);
    drives = plan.take(count, maps);
  });
  Rbm rbm({taps, maps, true}, settings.batch);
  cutPatches(pass, layer, index, examples, patches, random);
  const float scale = standardise(patches, count, means);
  rbm.randomise(random, 0.5F / std::sqrt(static_cast<float>(taps)));
  double error = 0;
  for (int epoch = 0; epoch < settings.epochs; epoch++) error = rbm.learn(patches, settings.cd, random);

  const ConstFloats learned = rbm.parameters();
  float* weights = network.parameters().data + layer.offset;
  multiply({patches.data, count, taps}, learned.data, maps, drives.data);
  for (int map = 0; map < maps; map++) {
    float squares = 0, bias = 0;
    for (int row = 0; row < count; row++) squares += drives.row(row, maps)[map] * drives.row(row, maps)[map];
    const float gain = scale / std::sqrt(squares / static_cast<float>(count) + 1e-6F);
    for (size_t tap = 0; tap < means.size; tap++) {
      weights[tap * maps + map] = gain * learned[tap * maps + map];
      bias -= weights[tap * maps + map] * means[tap];
    }
    weights[layer.weightCount() + map] = bias;
  }
  return error;
}

}  // namespace pinna
