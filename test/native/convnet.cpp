#include "convnet/classifier.h"
#include "convnet/contrastive.h"
#include "convnet/packing.h"
#include "convnet/pretrain.h"
#include "support.h"

using namespace pinna;

namespace {

LayerSpec convolution(int maps, Extent size, Extent stride, Extent padding, bool rectify) {
  return {LayerSpec::kConvolution, maps, size, stride, padding, rectify};
}

/// One output of one layer, by the definition.
double referenceValue(const Layer& layer, const Exact& parameters, const Exact& in, int frames, int t, int f, int m) {
  const Shape shape = layer.input;
  const auto at = [&](int frame, int band, int map) { return in[(frame * shape.bands + band) * shape.maps + map]; };
  if (layer.kind == Layer::kSummary) {
    const int width = shape.bands * shape.maps;
    double sum = 0, most = -INFINITY;
    for (int frame = 0; frame < frames; frame++) {
      sum += in[frame * width + m % width];
      most = std::max(most, in[frame * width + m % width]);
    }
    return m < width ? sum / frames : most;
  }
  if (layer.kind == Layer::kRecurrence) {
    double held = 0;
    for (int frame = 0; frame <= t; frame++)
      held += exactSigmoid(at(frame, 0, shape.maps / 2 + m)) * (std::max(0.0, at(frame, 0, m)) - held);
    return held;
  }
  const bool pools = layer.kind == Layer::kMaxPool;
  const Extent stride = pools ? layer.size : layer.stride;
  double value = pools ? -INFINITY : parameters[layer.offset + layer.weightCount() + m];
  if (layer.residual) value += at(t, f, m);
  for (int i = 0; i < layer.size.frames * layer.size.bands; i++) {
    const int tap = i / layer.size.bands;
    // A causal filter's last tap lies on the last frame of its stride.
    const int frame = layer.causal ? (t + 1) * stride.frames - 1 - (layer.size.frames - 1 - tap) * layer.dilation
                                   : t * stride.frames + tap - layer.padding.frames;
    const int band = f * stride.bands + i % layer.size.bands - layer.padding.bands;
    if (frame < 0 || frame >= frames || band < 0 || band >= shape.bands) continue;
    if (pools) value = std::max(value, at(frame, band, m));
    for (int map = 0; map < shape.maps && !pools; map++) {
      value +=
          at(frame, band, map) * parameters[layer.offset + static_cast<size_t>(i * shape.maps + map) * layer.maps + m];
    }
  }
  return value;
}

Exact referenceForward(const Network& network, const Exact& parameters, Exact values) {
  int frames = network.framesOf(values.size());
  for (const Layer& layer : network.layers()) {
    const Shape shape = layer.output(frames);
    Exact next;
    for (int cell = 0; cell < shape.cells(); cell++) {
      for (int map = 0; map < shape.maps; map++) {
        const double value =
            referenceValue(layer, parameters, values, frames, cell / shape.bands, cell % shape.bands, map);
        next.push_back(layer.rectify ? std::max(0.0, value) : value);
      }
    }
    values = next;
    frames = shape.frames;
  }
  return values;
}

void checkGradients(Network network, const std::vector<int>& lengths) {
  Random random(9);
  copy(randomValues(random, network.parameters().size, -0.5F, 0.5F), network.parameters().data);
  Pass pass(network);
  Backward backward;
  Floats transposed;
  const Workspace memory("the test", [&](Plan& plan) {
    pass.plan(plan);
    backward.plan(plan, network);
    transposed = plan.take(network.parameters().size);
  });
  network.transposeWeights(transposed);
  Exact parameters(network.parameters().begin(), network.parameters().end());
  for (const int frames : lengths) {
    const Values example = randomValues(random, Shape{frames, network.input().bands, network.input().maps}.size());
    const Values pull = randomValues(random, network.output().size());
    Values exampleGradient(example.size());
    Exact input(example.begin(), example.end());
    backward.gradient.fill(0);
    const long before = allocations();
    pass.restart();
    const ConstFloats output = pass.forward(example);
    pass.backward(pull, transposed, backward, exampleGradient.data());
    CHECK(allocations() == before);

    CHECK(worstError(output, referenceForward(network, parameters, input)) < 1e-5);
    const auto error = [&] {
      const Exact exact = referenceForward(network, parameters, input);
      double sum = 0;
      for (size_t i = 0; i < exact.size(); i++) sum += exact[i] * pull[i];
      return sum;
    };
    CHECK(worstError(backward.gradient, numericalGradient(parameters, error), 0) < 1e-4);
    CHECK(worstError(exampleGradient, numericalGradient(input, error), 0) < 1e-4);
  }
}

Network smallEncoder() {
  return {{9, 6, 2},
          {convolution(5, {3, 3}, {1, 1}, {1, 1}, true),
           {LayerSpec::kMaxPool, 0, {2, 2}},
           convolution(4, {3, 2}, {2, 1}, {1, 0}, true),
           {LayerSpec::kSummary}}};
}

/// Takes of a source are one pattern with a little noise.
std::vector<Values> pairsOfTakes(Random& random, int pairs) {
  std::vector<Values> takes;
  for (int pair = 0; pair < pairs; pair++) {
    takes.insert(takes.end(), 2, randomValues(random, size_t{12} * (5 + pair % 5)));
    for (float& value : takes.back()) value += random.between(-0.4F, 0.4F);
  }
  return takes;
}

}  // namespace

TEST_CASE(
    "convolution, pooling and summary match their definitions and numerical gradients, a short example after a long "
    "one") {
  checkGradients(smallEncoder(), {9, 4, 1});
}

TEST_CASE("so do unpadded convolution, pooling that rounds up before a ReLU, and a dense layer") {
  LayerSpec pool{LayerSpec::kMaxPool, 0, {2, 2}};
  pool.rectify = true;
  checkGradients({{6, 11, 1}, {convolution(3, {2, 5}, {1, 1}, {0, 0}, false), pool, {LayerSpec::kDense, 4}}}, {6});
}

TEST_CASE("the contrastive gradient matches the loss's own slope, on any number of threads") {
  Random random(10), one(11), two(11);
  Network network = smallEncoder();
  network.randomise(random);
  const std::vector<Values> takes = pairsOfTakes(random, 6);
  const Examples batch(takes.begin(), takes.end());
  const std::vector<int32_t> families{0, 1, 0, 2, 1, 0};
  ContrastiveTrainer trainer(network, {6, 16, 8, 0.5F, 0.3F, 0, 1}, one),
      threaded(network, {6, 16, 8, 0.5F, 0.3F, 0, 3}, two);
  trainer.evaluate(batch, families);
  threaded.evaluate(batch, families);
  const Values gradient(trainer.gradient().begin(), trainer.gradient().end());
  CHECK(gradient == Values(threaded.gradient().begin(), threaded.gradient().end()));

  const float length = std::sqrt(kernels().dot(gradient.data(), gradient.data(), gradient.size())), step = 3e-4F;
  const auto lossAfter = [&](float distance) {
    kernels().addScaled(network.parameters().data, gradient.data(), distance / length, gradient.size());
    return trainer.evaluate(batch, families);
  };
  const float above = lossAfter(step), below = lossAfter(-2 * step);
  CHECK((above - below) / (2 * step) == doctest::Approx(length).epsilon(0.03));
}

TEST_CASE(
    "the classifier's gradient is that of the cross-entropy with classes weighed alike, and it allocates nothing") {
  Random random(16);
  Network network({2, 3, 1}, {convolution(2, {1, 2}, {1, 1}, {0, 0}, true), {LayerSpec::kDense, 2}});
  copy(randomValues(random, network.parameters().size), network.parameters().data);
  const Values three = randomValues(random, size_t{3} * 6), one = randomValues(random, 6);  // patches, 2 frames apart
  const std::vector<int32_t> labels{0, 1};
  ClassifierTrainer trainer(network, {three, one}, labels, 0, {2, 100, 1});
  Exact parameters(network.parameters().begin(), network.parameters().end());
  const auto loss = [&] {
    const auto of = [&](const float* patch, int label) {
      const Exact scores = referenceForward(network, parameters, Exact(patch, patch + 6));
      return std::log(std::exp(scores[0]) + std::exp(scores[1])) - scores[label];
    };
    return (of(&three[0], 0) + of(&three[6], 0) + of(&three[12], 0)) / 6 + of(one.data(), 1) / 2;
  };
  const long before = allocations();
  const Score score = trainer.learn(0, random);
  CHECK(allocations() == before);
  CHECK(score.loss == doctest::Approx(loss()).epsilon(1e-5));
  CHECK(worstError(trainer.gradient(), numericalGradient(parameters, loss), 0) < 1e-4);
}

TEST_CASE("CD-1 pre-training lowers the reconstruction error and leaves each map standardised") {
  Random random(12);
  std::vector<Values> stripes;
  for (int i = 0; i < 40; i++) {
    const float level = random.between(0, 4);
    stripes.push_back(randomValues(random, size_t{9} * 6, 0, 0.3F));
    for (size_t at = 0; at < stripes.back().size(); at += 2) stripes.back()[at] += level;
  }
  const Examples examples(stripes.begin(), stripes.end());
  Network network({9, 6, 1}, {convolution(8, {3, 3}, {1, 1}, {0, 0}, false)});
  const double first = pretrainLayer(network, 0, examples, {2000, 1, 100, {1, 0.001F}}, random);
  CHECK(pretrainLayer(network, 0, examples, {2000, 30, 100, {1, 0.02F}}, random) < 0.6 * first);

  Pass pass(network);
  const Workspace memory("the test", [&](Plan& plan) { pass.plan(plan); });
  double sum = 0, squares = 0, count = 0;
  for (const ConstFloats example : examples) {
    for (const float value : pass.forward(example)) {
      sum += value;
      squares += value * value;
      count++;
    }
  }
  CHECK(std::abs(sum / count) < 0.1);
  CHECK(squares / count == doctest::Approx(1).epsilon(0.1));
}

TEST_CASE("rounded weights lie within half a step of 127, and a packed network computes with just those") {
  Random random(13);
  Network network = smallEncoder();
  copy(randomValues(random, network.parameters().size), network.parameters().data);
  const Exact before(network.parameters().begin(), network.parameters().end());
  std::vector<uint8_t> bytes = packWeights(network);
  roundWeights(network);
  CHECK(worstError(network.parameters(), before) <= 0.5 / 127);

  const std::vector<LayerSpec> specs(network.layers().begin(), network.layers().end());
  const Network packed(network.input(), specs, bytes);
  Pass pass(packed);
  const Workspace memory("the test", [&](Plan& plan) { pass.plan(plan); });
  const Values example = randomValues(random, network.input().size());
  const Exact rounded(network.parameters().begin(), network.parameters().end());
  CHECK(worstError(pass.forward(example), referenceForward(network, rounded, {example.begin(), example.end()})) < 1e-5);
  bytes.pop_back();
  CHECK_THROWS(Network(network.input(), specs, bytes));
}

TEST_CASE("causal, dilated, residual and recurrent layers match their definitions and their gradients") {
  LayerSpec strided = convolution(4, {3, 3}, {2, 1}, {0, 0}, true),
            block = convolution(4, {2, 1}, {1, 1}, {0, 0}, true);
  LayerSpec gates = convolution(6, {1, 1}, {1, 1}, {0, 0}, false);
  strided.causal = block.causal = gates.causal = block.residual = true;
  block.dilation = 3;
  checkGradients({{12, 3, 2}, {strided, block, gates, {LayerSpec::kRecurrence}}}, {12, 6, 8});
}
