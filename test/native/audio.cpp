#include "encoder/distillation.h"
#include "encoder/excerpt.h"
#include "encoder/listener.h"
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

TEST_CASE("from samples to scores, listening allocates nothing, and chunking changes nothing") {
  constexpr size_t kBlockSamples = Listener::kBlockFrames * kHop, kBlocks = 12;
  Random random(15);
  const Values samples = randomValues(random, kBlocks * kBlockSamples, -0.01F, 0.01F);
  const auto networks = std::make_shared<StreamNetworks>(
      StreamNetworks{streamingNetwork(random), {1, 2}, dense({kHops, 1, 4 + kWidth}, kWidth, random)});
  const auto bank = std::make_shared<Network>(dense({kBlockHops, 1, 4}, 5, random));
  const Values whitening = randomValues(random, 16), prototypes = randomValues(random, 8);
  const std::vector<int32_t> taught(kBlockHops);
  const auto listen = [&](size_t chunk) {
    const Embedding embedding{0, 4, 4, 5};
    Listener listener(networks, embedding);
    std::vector<Scorer> scorers;
    for (const bool behind : {false, true})
      scorers.push_back({{embedding, 2, behind, 0.8F, whitening, prototypes}, bank});
    listener.score(std::move(scorers));
    Values power(Listener::kBlockFrames * kBands), rows(kBlocks * kBlockHops * listener.width());
    CHECK_THROWS(listener.analyse(samples, power.data()));

    const long before = allocations();
    size_t hops = 0;
    for (size_t at = 0, end = chunk; end <= samples.size(); at = end, end += chunk) {
      const ConstFloats frames = listener.analyse({&samples[at], end - at}, power.data());
      hops += listener.push(frames, taught, &rows[hops * listener.width()]);
    }
    CHECK(allocations() == before);
    CHECK((hops == kBlocks * kBlockHops && allFinite(rows) && rows.back() != 0));
    return rows;
  };
  const Values whole = listen(kBlockSamples);
  for (const size_t chunk : {kBlockSamples / 3, kBlockSamples / 20}) CHECK(listen(chunk) == whole);
}

TEST_CASE("describing an excerpt allocates nothing") {
  Random random(18);
  const Values power = randomValues(random, size_t{20} * kBands, 0, 1);
  LayerSpec layer{LayerSpec::kConvolution, 4, {3, 3}, {2, 8}, {1, 1}, true};
  Network network({200, kBands, 2}, {layer, {LayerSpec::kSummary}});
  network.randomise(random);
  ExcerptEncoder encoder(network);
  Values description(encoder.size());
  encoder.describe({power, power.data()}, description.data());  // builds the filter tables
  const long before = allocations();
  encoder.describe({power, power.data()}, description.data());
  CHECK((allocations() == before && allFinite(description)));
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
