// Runs the addon's hot paths, for estimate.ts to trace. It reads the networks' shapes from stdin, and
// names each stretch of work on stderr, where the trace goes too.
#include <cstdio>
#include <iostream>

#include "audio/isolate.h"
#include "convnet/packing.h"
#include "encoder/excerpt.h"
#include "encoder/listener.h"

using namespace pinna;

namespace {

int nextNumber() {
  int number = 0;
  std::cin >> number;
  return number;
}

/// Its weights are zero, which takes no less time than any others.
Network nextNetwork() {
  const Shape input{nextNumber(), nextNumber(), nextNumber()};
  const auto extent = [] { return Extent{nextNumber(), nextNumber()}; };
  const auto flag = [] { return nextNumber() != 0; };
  std::vector<LayerSpec> specs(nextNumber());
  for (LayerSpec& spec : specs) {
    spec = {static_cast<LayerSpec::Kind>(nextNumber()),
            nextNumber(),
            extent(),
            extent(),
            extent(),
            flag(),
            flag(),
            flag(),
            nextNumber()};
  }
  const Network floats(input, specs);
  std::vector<uint8_t> bytes;
  for (const Layer& layer : floats.layers()) bytes.resize(bytes.size() + layer.packedSize());
  return {input, specs, bytes};
}

}  // namespace

int main() {
  constexpr size_t kSounds = 20, kHopSamples = size_t{kHopFrames} * kHop;
  Random random(1);
  const auto noise = [&](size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = random.between(-0.1F, 0.1F);
    return values;
  };
  Network body = nextNetwork();
  std::vector<int> tapped(nextNumber());
  for (int& index : tapped) index = nextNumber();
  const auto networks = std::make_shared<StreamNetworks>(StreamNetworks{std::move(body), tapped, nextNetwork()});
  const Network excerpts = nextNetwork();
  std::vector<Scorer> scorers;
  for (const bool behind : {false, true}) {
    const auto bank = std::make_shared<Network>(nextNetwork());
    const size_t size = bank->input().maps;
    const std::vector<float> whitening = noise(size * size), prototypes = noise(size * kSounds);
    scorers.push_back({{{0, static_cast<int>(size), 0, 0}, 24, behind, 0.8F, whitening, prototypes}, bank});
  }
  Listener listener(networks, scorers[0].head().embedding);
  listener.score(std::move(scorers));
  const std::vector<float> samples = noise(kRate);
  const std::vector<int32_t> taught(kBlockHops);
  std::vector<float> power(kRate), rows(kRate);
  StreamEncoder clips(*networks);
  ExcerptEncoder excerpt(excerpts);
  const auto recognise = [&](size_t length) {
    Spectrum spectrum(Filterbank::kMel);
    const ConstFloats frames(power.data(), spectrum.framesFor(length) * kBands);
    spectrum.process({samples.data(), length}, power.data());
    const Isolated found = isolate(frames);
    clips.push(frames, rows.data());
    excerpt.describe({frames, found.background.data()}, rows.data());
  };
  recognise(kFftSize);  // builds the tables

  // Every hop counts as active, as in a room that is never quiet.
  std::fputs("@ listening\n", stderr);
  for (int hop = 0; hop < kBlockHops; hop++)
    listener.push(listener.analyse({samples.data(), kHopSamples}, power.data()), taught, rows.data());
  std::fputs("@ recognition\n", stderr);
  recognise(kRate);
  std::fputs("@ end\n", stderr);
}
