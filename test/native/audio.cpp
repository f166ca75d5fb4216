#include "audio/detector.h"
#include "encoder/describer.h"
#include "support.h"

using namespace pinna;

TEST_CASE("from samples to a description, listening allocates nothing") {
  Random random(15);
  Values samples = randomValues(random, size_t{3} * kRate, -0.01F, 0.01F), power(size_t{20} * kBands);
  for (int i = 0; i < 4000; i++) samples[kRate + i] += 0.3F * std::sin(0.4F * static_cast<float>(i));
  LayerSpec layer{LayerSpec::kConvolution, 4, {3, 3}, {2, 8}, {1, 1}, true};
  Network encoder({200, kBands, 2}, {layer, {LayerSpec::kSummary}});
  encoder.randomise(random);
  Spectrum spectrum(Filterbank::kMel);
  Detector detector;
  Describer describer(encoder);
  Values description(describer.size());
  describer.describe({power, power.data()}, description.data());  // builds the filter tables

  std::vector<Detection> found;
  found.reserve(8);
  const long before = allocations();
  for (size_t at = 0; at < samples.size(); at += 2000) {
    const size_t frames = spectrum.framesFor(2000);
    spectrum.process({samples.data() + at, 2000}, power.data());
    detector.push({power.data(), frames * kBands});
    while (const auto detection = detector.next()) {
      describer.describe(detection->heard, description.data());
      found.push_back(*detection);
    }
  }
  CHECK(allocations() == before);
  REQUIRE(found.size() == 1);
  CHECK(std::abs(found[0].first - 98) <= 3);
  CHECK(std::abs(found[0].end - 125) <= 3);
  CHECK(allFinite(description));
}
