#include "kernels/kernels.h"

#include <complex>
#include <functional>
#include <numeric>

#include "support.h"

using namespace pinna;

namespace {

constexpr float kGuard = 12345;
constexpr int kLongest = 70, kAlignments = 16;

/// Runs `kernel(y, x, count)` at every length and misalignment against `exact(y, x, index)`, with guards around y.
void checkElementwise(const std::function<void(float*, const float*, size_t)>& kernel,
                      const std::function<double(double, double, size_t)>& exact, float low = -3, float high = 3) {
  Random random(1);
  double worst = 0;
  for (size_t count = 0; count <= kLongest; count++) {
    for (size_t shift = 0; shift < kAlignments; shift++) {
      const size_t xShift = (shift * 7 + count) % kAlignments;
      const Values x = randomValues(random, xShift + count, low, high);
      Values y(shift + count + kAlignments, kGuard);
      Exact expected(y.begin(), y.end());
      for (size_t i = 0; i < count; i++)
        expected[shift + i] = exact(y[shift + i] = random.between(-3, 3), x[xShift + i], i);
      kernel(y.data() + shift, x.data() + xShift, count);
      for (size_t i = 0; i < y.size(); i++) {
        const double error = std::abs(y[i] - expected[i]) / std::max(1.0, std::abs(expected[i]));
        worst = std::isfinite(error) ? std::max(worst, error) : INFINITY;
      }
    }
  }
  CHECK(worst < 2e-6);
}

double productError(const Kernels& k, Random& random, int rows, int columns, int depth) {
  const int shift = random.below(kAlignments), bStride = columns + random.below(3), cStride = columns + random.below(3);
  const bool transposed = random.below(2) == 0, tabled = random.below(2) == 0, biased = random.below(2) == 0;
  const Values a = randomValues(random, shift + rows * depth),
               b = randomValues(random, shift + std::max(0, (depth - 1) * bStride + columns));
  const Values bias = randomValues(random, columns);
  Values c = randomValues(random, shift + rows * cStride + kAlignments);
  const int rowStride = transposed ? 1 : depth, depthStride = transposed ? rows : 1;
  std::vector<int32_t> rowTable, depthTable;
  for (int row = 0; row < rows; row++) rowTable.push_back((tabled ? rows - 1 - row : row) * rowStride);
  for (int i = 0; i < depth; i++) depthTable.push_back((tabled ? depth - 1 - i : i) * depthStride);
  Product product{rows,
                  columns,
                  depth,
                  a.data() + shift,
                  {rowStride, tabled ? rowTable.data() : nullptr},
                  {depthStride, tabled ? depthTable.data() : nullptr},
                  b.data() + shift,
                  bStride,
                  c.data() + shift,
                  {cStride},
                  random.below(2) == 0,
                  biased ? bias.data() : nullptr,
                  random.below(2) == 0};
  Exact expected(c.begin(), c.end());
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      double& sum = expected[shift + row * cStride + column];
      sum = (product.accumulate ? sum : 0) + (biased ? bias[column] : 0);
      for (int i = 0; i < depth; i++)
        sum += static_cast<double>(product.a[rowTable[row] + depthTable[i]]) * product.b[i * bStride + column];
      if (product.rectify) sum = std::max(sum, 0.0);
    }
  }
  k.multiply(product);
  return worstError(c, expected);
}

}  // namespace

// Each case runs on the chosen instruction set; the test driver sets PINNA_SIMD to each in turn.
TEST_CASE("elementwise kernels match their references at every length and misalignment") {
  const Kernels& k = kernels();
  MESSAGE("simd=" << std::string(k.name));
  checkElementwise([&](auto y, auto x, auto n) { k.addScaled(y, x, 0.5F, n); },
                   [](auto y, auto x, auto) { return y + x / 2; });
  checkElementwise(k.maximum, [](auto y, auto x, auto) { return std::max(y, x); });
  checkElementwise(k.wherePositive, [](auto y, auto x, auto) { return x > 0 ? y : 0; });
  checkElementwise(k.magnitude, [](auto y, auto x, auto) { return std::hypot(y, x); });
  checkElementwise(
      k.sigmoid, [](auto, auto x, auto) { return exactSigmoid(x); }, -12, 12);
  checkElementwise(
      k.sigmoid, [](auto, auto x, auto) { return exactSigmoid(x); }, -1e4, 1e4);
  for (const float most : {1e-6F, 3.0F, 1e12F}) {
    checkElementwise([&](auto y, auto x, auto n) { k.logarithm(y, x, 1e-9F, n); },
                     [](auto, auto x, auto) { return std::log(std::max(x, 1e-9)); }, -most / 10, most);
  }
  checkElementwise([&](auto y, auto x, auto n) { k.bernoulli(y, x, 0xFFFFFFF0U, n); },
                   [](auto, auto x, auto i) { return hashedDraw(0xFFFFFFF0U + static_cast<uint32_t>(i)) < x ? 1 : 0; },
                   0, 1);
  checkElementwise(
      [&](auto y, auto x, auto n) {
        Values most(y, y + n);
        k.maximum(most.data(), x, n);
        k.whereEqual(y, x, x, most.data(), n);
      },
      [](auto y, auto x, auto) { return x >= y ? x : 0; });
  checkElementwise(
      [&](auto y, auto x, auto n) {
        Values mean(n, 0.5F), variance(n, 2);
        k.adam(y, x, mean.data(), variance.data(), {0.1F, 3, 0.99F, 0.9F, 0.75F}, n);
      },
      [](auto y, auto x, auto) { return 0.99 * y - 0.1 * (0.45 + 0.1 * x) / std::sqrt(3 * (1.5 + 0.25 * x * x)); });
}

TEST_CASE("the dot product matches its reference at every length and misalignment") {
  Random random(2);
  double worst = 0;
  for (size_t count = 0; count <= kLongest; count++) {
    for (size_t shift = 0; shift < kAlignments; shift++) {
      const Values x = randomValues(random, count + shift), y = randomValues(random, count);
      double expected = 0;
      for (size_t i = 0; i < count; i++) expected += static_cast<double>(x[shift + i]) * y[i];
      worst = std::max(worst, worstError(Values{kernels().dot(x.data() + shift, y.data(), count)}, {expected}));
    }
  }
  CHECK(worst < 3e-6);
}

TEST_CASE("the mean of the largest values matches sorting, also among ties") {
  Random random(7);
  double worst = 0;
  for (int count = 1; count <= 2 * kLongest; count++) {
    Values x = randomValues(random, count, -3, count % 3 == 0 ? -1 : 3);
    for (float& value : x) value = count % 2 == 0 ? std::round(value) : value;
    const int largest = 1 + random.below(count);
    const float mean = kernels().meanOfLargest(x.data(), x.size(), largest);
    std::sort(x.rbegin(), x.rend());
    worst = std::max(worst, worstError(Values{mean}, {std::accumulate(x.begin(), x.begin() + largest, 0.0) / largest}));
  }
  CHECK(worst < 2e-5);
}

TEST_CASE("the matrix product matches its reference for every shape of tile") {
  Random random(3);
  double worst = 0;
  for (int rows = 0; rows <= 17; rows++) {
    for (int columns = 1; columns <= 5 * kernels().lanes + 1; columns++) {
      worst = std::max(worst, productError(kernels(), random, rows, columns, random.below(12)));
    }
  }
  for (const int depth : {255, 256, 257, 600}) worst = std::max(worst, productError(kernels(), random, 7, 83, depth));
  CHECK(worst < 3e-6);
}

TEST_CASE("the transpose moves every value, at every size") {
  Random random(5);
  int wrong = 0;
  for (size_t size = 0; size < 100; size++) {
    const int rows = static_cast<int>(size / 10), columns = static_cast<int>(size % 10), stride = columns + 1;
    const Values from = randomValues(random, static_cast<size_t>(rows) * stride);
    Values to(rows * columns + 1, kGuard);
    kernels().transpose(from.data(), rows, columns, stride, to.data());
    for (int at = 0; at < rows * columns; at++) wrong += to[at] != from[at % rows * stride + at / rows];
    wrong += to.back() != kGuard;
  }
  CHECK(wrong == 0);
}

TEST_CASE("max pooling matches its reference for every size of block") {
  Random random(6);
  int wrong = 0;
  for (int round = 0; round < 200; round++) {
    const int frames = 1 + random.below(5), bands = 1 + random.below(9), maps = 1 + random.below(35);
    const int size = 1 + random.below(5), count = frames * bands * maps, pooled = divideUp(bands, size) * maps;
    const Values from = randomValues(random, count);
    Values to(pooled + 1, kGuard), expected(pooled, -INFINITY);
    for (int at = 0; at < count; at++) {
      float& most = expected[at / maps % bands / size * maps + at % maps];
      most = std::max(most, from[at]);
    }
    expected.push_back(kGuard);
    kernels().maxPool({from.data(), frames, bands, maps, size, to.data()});
    wrong += to != expected;
  }
  CHECK(wrong == 0);
}

TEST_CASE("the spectrum matches a direct Fourier transform for every count of frames") {
  Random random(4);
  const Values window = randomValues(random, kFftSize, 0, 1), weights(kFftBins, 1);
  const std::vector<int32_t> count(kFftBins, 1);
  std::vector<int32_t> first;
  Values cosine, sine;
  std::vector<std::complex<double>> roots;
  for (int k = 0; k < kFftSize; k++) {
    roots.push_back(std::polar(1.0, -2 * kPi * k / kFftSize));
    cosine.push_back(static_cast<float>(roots[k].real()));
    sine.push_back(static_cast<float>(-roots[k].imag()));
    first.push_back(k);
  }
  const int hop = 3, most = kernels().lanes + 2;
  const SpectrumPlan plan{window.data(), cosine.data(), sine.data(),  hop,
                          kFftBins,      first.data(),  count.data(), weights.data()};
  const Values samples = randomValues(random, kFftSize + (most - 1) * hop);
  Exact expected;
  std::vector<std::complex<double>> cells;
  for (int frames = 1; frames <= most; frames++) {
    for (int k = 0; k < kFftBins; k++) {
      std::complex<double> sum;
      for (int n = 0; n < kFftSize; n++)
        sum += static_cast<double>(samples[(frames - 1) * hop + n]) * window[n] * roots[k * n % kFftSize];
      expected.push_back(std::norm(sum));
      cells.push_back(sum);
    }
    Values power(expected.size());
    kernels().spectrum(plan, samples.data(), frames, power.data());
    CHECK(worstError(power, expected) < 3e-6);

    SpectrumPlan halved = plan;
    halved.bands = kFftBins / 2;
    Exact real, imaginary;
    for (int cell = 0; cell < halved.bands * frames; cell++) {
      const std::complex<double> value = cells[cell % frames * kFftBins + cell / frames * 2];
      real.push_back(value.real());
      imaginary.push_back(value.imag());
    }
    Values re(real.size()), im(real.size());
    kernels().fourier(halved, samples.data(), frames, re.data(), im.data());
    CHECK(worstError(re, real) < 3e-6);
    CHECK(worstError(im, imaginary) < 3e-6);
  }
}
