#include "convnet/packing.h"
#include "convnet/pass.h"
#include "support.h"

using namespace pinna;

namespace {

/// With `extreme`, every product is as large as it can be, which a 16-bit sum of pairs must still hold.
double integerProductError(Random& random, int rows, int columns, int depth, bool extreme) {
  const size_t padded = roundUp(columns, kIntegerPadding);
  std::vector<int8_t> weights(static_cast<size_t>(depth) * columns), arranged(roundUp(depth, 4) * padded);
  std::vector<uint8_t> inputs(rows * depth + kIntegerPadding);
  for (int8_t& weight : weights) weight = static_cast<int8_t>(extreme ? -127 : random.below(255) - 127);
  for (uint8_t& input : inputs) input = extreme ? kMostInput : random.below(kMostInput + 1);
  std::vector<const int8_t*> weightRows;
  for (size_t k = 0; k < static_cast<size_t>(depth); k++) weightRows.push_back(&weights[k * columns]);
  kernels().arrangeWeights(weightRows.data(), depth, columns, arranged.data());
  std::vector<QuantisedRow> a;
  for (size_t row = 0; row < static_cast<size_t>(rows); row++)
    a.push_back({&inputs[row * depth], random.between(-1, 0), random.between(0, 0.02F)});
  const Values scales = randomValues(random, padded, 0, 0.01F), biases = randomValues(random, padded);
  const Values residual = randomValues(random, static_cast<size_t>(rows) * columns);
  Values totals(padded), c = randomValues(random, residual.size() + kIntegerPadding);
  for (size_t i = 0; i < weights.size(); i++) totals[i % columns] += static_cast<float>(weights[i]);
  const bool adds = random.below(2) == 0, rectify = !extreme && random.below(2) == 0;

  Exact expected(c.begin(), c.end());
  for (size_t at = 0; at < residual.size(); at++) {
    const QuantisedRow& row = a[at / columns];
    const size_t column = at % columns;
    double sum = biases[column] + (adds ? residual[at] : 0);
    for (int k = 0; k < depth; k++)
      sum += (row.low + static_cast<double>(row.step) * row.values[k]) * scales[column] * weightRows[k][column];
    expected[at] = rectify ? std::max(sum, 0.0) : sum;
  }
  const IntegerWeights b{arranged.data(), scales.data(), totals.data(), biases.data()};
  kernels().multiplyIntegers({rows, columns, depth, a.data(), b, c.data(), adds ? residual.data() : nullptr, rectify});
  return worstError(c, expected);
}

LayerSpec causal(int maps, Extent size, Extent stride, int dilation = 1, bool residual = false) {
  return {LayerSpec::kConvolution, maps, size, stride, {0, size.bands / 2}, true, true, residual, dilation};
}

/// The outputs for `input`, given `frames` at a time.
Values streamed(const Network& network, const Values& input, size_t frames) {
  Pass pass(network);
  const Workspace memory("the test", [&](Plan& plan) { pass.plan(plan); });
  const size_t chunk = frames * network.input().bands * network.input().maps;
  Values outputs;
  for (size_t at = 0; at < input.size(); at += chunk) {
    const ConstFloats output = pass.forward({&input[at], std::min(chunk, input.size() - at)});
    outputs.insert(outputs.end(), output.begin(), output.end());
  }
  return outputs;
}

}  // namespace

TEST_CASE("the integer product matches its reference for every shape of tile, and never saturates") {
  Random random(21);
  double worst = 0;
  for (int rows = 0; rows <= 19; rows++) {
    for (int columns = 1; columns <= 5 * kernels().lanes + 1; columns++)
      worst = std::max(worst, integerProductError(random, rows, columns, 1 + random.below(14), false));
  }
  for (const bool extreme : {false, true}) worst = std::max(worst, integerProductError(random, 7, 83, 601, extreme));
  CHECK(worst < 1e-5);
}

TEST_CASE("quantising finds the range and rounds to the nearest step, at every width") {
  constexpr uint8_t kGuard = 200;
  Random random(22);
  int wrong = 0;
  for (int width = 1; width <= 70; width++) {
    const int rows = 3, stride = width + random.below(3);
    const Values x = randomValues(random, static_cast<size_t>(rows) * width, width % 2 == 0 ? -2 : 1, 5);
    const Range range = kernels().rangeOf(x.data(), x.size());
    wrong += range.low != std::min(0.0F, *std::min_element(x.begin(), x.end()));
    wrong += range.high != std::max(0.0F, *std::max_element(x.begin(), x.end()));
    const float step = (range.high - range.low) / kMostInput;
    std::vector<uint8_t> bytes(rows * stride + kIntegerPadding, kGuard);
    kernels().quantise({rows, width, x.data(), bytes.data(), stride, range.low, step});
    for (int at = 0; at < static_cast<int>(bytes.size()); at++) {
      if (at / stride >= rows || at % stride >= width) {
        wrong += bytes[at] != kGuard;
      } else {
        wrong += std::abs((x[at / stride * width + at % stride] - range.low) / step - 1.0 * bytes[at]) > 0.5001;
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a network in integers stays near its floats, and gives the same bits however its stream is chunked") {
  Random random(23);
  const std::vector<LayerSpec> specs{causal(16, {3, 3}, {2, 1}), causal(21, {4, 3}, {2, 2}),
                                     causal(21, {2, 1}, {1, 1}, 3, true), causal(9, {1, 1}, {1, 1})};
  Network floats({48, 10, 9}, specs);
  floats.randomise(random);
  const std::vector<uint8_t> bytes = packWeights(floats);
  roundWeights(floats);
  const Network packed(floats.input(), specs, bytes);
  for (const Layer& layer : packed.layers()) CHECK(layer.quantised());

  const Values input = randomValues(random, floats.input().size());
  const Values exact = streamed(floats, input, 48), whole = streamed(packed, input, 48);
  CHECK(worstError(whole, {exact.begin(), exact.end()}, 0) < 0.03);
  for (const size_t frames : {4, 20}) CHECK(streamed(packed, input, frames) == whole);
}
