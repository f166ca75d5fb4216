#include "encoder/describer.h"
#include "encoder/distillation.h"
#include "encoder/room.h"
#include "encoder/scorer.h"
#include "support.h"

using namespace pinna;

namespace {

constexpr int kHops = 3, kWidth = 6;

/// Three hops of mel maps to kWidth values each.
Network streamingNetwork(Random& random) {
  LayerSpec across{LayerSpec::kConvolution, 8, {kHopFrames + 2, kBands}, {kHopFrames, 1}};
  LayerSpec head{LayerSpec::kConvolution, kWidth};
  across.causal = head.causal = true;
  Network network({kHops * kHopFrames, kBands, Normaliser::kMaps}, {across, {LayerSpec::kRecurrence}, head});
  network.randomise(random);
  return network;
}

Network dense(Shape input, int outputs, Random& random) {
  Network network(input, {{LayerSpec::kConvolution, outputs}});
  network.randomise(random);
  return network;
}

}  // namespace

TEST_CASE("from samples to scores and a description, listening allocates nothing, and chunking changes nothing") {
  Random random(15);
  const Values samples = randomValues(random, size_t{6} * kRate, -0.01F, 0.01F);
  Values power(size_t{20} * kBands), outputs(size_t{75} * kWidth), whole(outputs.size());
  const StreamNetworks networks{streamingNetwork(random), {1, 2}, dense({kHops, 1, 4 + kWidth}, kWidth, random)};
  const Network bank = dense({1, 1, 4}, 5, random);
  const Values whitening = randomValues(random, 16), prototypes = randomValues(random, 8);
  LayerSpec layer{LayerSpec::kConvolution, 4, {3, 3}, {2, 8}, {1, 1}, true};
  Network excerpts({200, kBands, 2}, {layer, {LayerSpec::kSummary}});
  excerpts.randomise(random);
  Spectrum spectrum(Filterbank::kMel);
  StreamEncoder encoder(networks);
  Scorer scorer({0, 4, 4, 5, 2, false, 0.8F, whitening, prototypes}, bank);
  Room room(4);
  Describer describer(excerpts);
  Values description(describer.size()), scores(scorer.width());
  describer.describe({power, power.data()}, description.data());  // builds the filter tables

  const long before = allocations();
  size_t hops = 0;
  for (size_t at = 0; at < samples.size(); at += 2000) {
    const ConstFloats frames(power.data(), spectrum.framesFor(2000) * kBands);
    spectrum.process({samples.data() + at, 2000}, power.data());
    const size_t end = hops + encoder.hopsFor(frames);
    for (encoder.push(frames, &outputs[hops * kWidth]); hops < end; hops++) {
      scorer.push(&outputs[hops * kWidth], scores.data());
      room.hear(&outputs[hops * kWidth], 0);
    }
  }
  describer.describe({power, power.data()}, description.data());
  CHECK(allocations() == before);
  CHECK((hops == 74 && allFinite(scores) && allFinite(description)));

  Values all(Spectrum(Filterbank::kMel).framesFor(samples.size()) * kBands);
  Spectrum(Filterbank::kMel).process(samples, all.data());
  encoder.restart();
  encoder.push(all, whole.data());
  CHECK(whole == outputs);
}

TEST_CASE("the room model comes to know what it hears, but not what was taught or is new") {
  constexpr int kSize = 64;
  Random random(16);
  const Values usual = randomValues(random, kSize), taught = randomValues(random, kSize);
  Room room(kSize);
  for (int hop = 0; hop < 1200; hop++) {
    // A sound is named some hops after it has begun.
    const int into = hop % 60 - 36;
    room.hear((into >= 0 ? taught : usual).data(), into >= 10 ? into + 1 : 0);
  }
  CHECK(room.familiarity(usual.data()) > 0.9F);
  CHECK(room.familiarity(taught.data()) < 0.4F);
  CHECK(room.familiarity(randomValues(random, kSize).data()) < 0.4F);
}

TEST_CASE("distillation's gradient is the slope of its loss") {
  Random random(17);
  Distillation trainer(streamingNetwork(random), {{4, 2}, 0, 1});
  const Values power = randomValues(random, size_t{kHops} * kHopFrames * kBands, 0.1F, 2);
  const Values targets = randomValues(random, size_t{kHops} * kWidth, 0, 1);
  const Values weights = randomValues(random, size_t{kHops} * 2, 0, 1);
  const auto loss = [&] {
    const std::vector<float> losses = trainer.evaluate({power, targets, weights}, false);
    return losses[0] + losses[1];
  };
  loss();
  const Values gradient(trainer.gradient().begin(), trainer.gradient().end());
  const Floats parameters = trainer.network().parameters();
  for (size_t i = parameters.size - 38; i < parameters.size; i++) {
    parameters[i] += 0.002F;
    const float above = loss();
    parameters[i] -= 0.004F;
    CHECK(std::abs((above - loss()) / 0.004F - gradient[i]) < 0.01F);
    parameters[i] += 0.002F;
  }
}
