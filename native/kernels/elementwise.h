// Kernels that treat every value alike. kernels.h says what each computes.
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

namespace pinna {
namespace {

void addScaled(float* y, const float* x, float scale, size_t count) {
  sweep(count, [=](size_t i, int n) { store(y + i, mulAdd(load(x + i, n), splat(scale), load(y + i, n)), n); });
}

void maximum(float* y, const float* x, size_t count) {
  sweep(count, [=](size_t i, int n) { store(y + i, max(load(x + i, n), load(y + i, n)), n); });
}

void maxPool(const Pooling& given) {
  const Pooling job = given;  // a copy, so that stores cannot alias it
  const ptrdiff_t maps = job.maps, width = job.bands * maps;
  // A block of 2 × 2 at a time. At an edge, a cell counts twice.
  for (int frame = 0; frame < job.frames; frame += 2) {
    for (int first = 0; first < job.size; first += 2) {
      const float *upper = job.from + frame * width, *lower = upper + (frame + 1 < job.frames ? width : 0);
      float* to = job.to;
      for (int band = first; band < job.bands; band += job.size, to += maps) {
        const ptrdiff_t left = band * maps, right = left + (first + 1 < job.size && band + 1 < job.bands ? maps : 0);
        sweep(maps, [&](size_t i, int n) {
          const Vec most = max(max(load(upper + left + i, n), load(upper + right + i, n)),
                               max(load(lower + left + i, n), load(lower + right + i, n)));
          store(to + i, frame + first > 0 ? max(most, load(to + i, n)) : most, n);
        });
      }
    }
  }
}

void whereEqual(float* y, const float* x, const float* a, const float* b, size_t count) {
  sweep(count, [=](size_t i, int n) { store(y + i, keepIfEqual(load(x + i, n), load(a + i, n), load(b + i, n)), n); });
}

void wherePositive(float* y, const float* gate, size_t count) {
  sweep(count, [=](size_t i, int n) { store(y + i, keepIfLess(load(y + i, n), splat(0), load(gate + i, n)), n); });
}

void magnitude(float* y, const float* x, size_t count) {
  sweep(count, [=](size_t i, int n) {
    const Vec a = load(x + i, n), b = load(y + i, n);
    store(y + i, root(mulAdd(a, a, mul(b, b))), n);
  });
}

void sigmoid(float* y, const float* x, size_t count) {
  sweep(count, [=](size_t i, int n) { store(y + i, sigmoidOf(load(x + i, n)), n); });
}

void logarithm(float* y, const float* x, float floor, size_t count) {
  sweep(count, [=](size_t i, int n) { store(y + i, logarithmOf(max(load(x + i, n), splat(floor))), n); });
}

void bernoulli(float* y, const float* p, uint32_t seed, size_t count) {
  Bits counter{};
  for (int lane = 0; lane < kLanes; lane++) counter[lane] = seed + lane;
  sweep(count, [&](size_t i, int n) {
    Bits hash = (counter ^ (counter >> 16)) * 0x85EBCA6BU;  // MurmurHash3's finaliser
    hash = (hash ^ (hash >> 13)) * 0xC2B2AE35U;
    const Vec draw = mul(toFloat((Ints)((hash ^ (hash >> 16)) >> 8)), splat(0x1p-24F));
    store(y + i, keepIfLess(splat(1), draw, load(p + i, n)), n);
    counter += kLanes;
  });
}

void adam(float* weights, const float* gradient, float* mean, float* variance, const AdamStep& step, size_t count) {
  sweep(count, [=](size_t i, int n) {
    const Vec g = load(gradient + i, n), square = mul(g, g);
    const Vec m = mulAdd(splat(step.beta1), sub(load(mean + i, n), g), g);
    const Vec v = mulAdd(splat(step.beta2), sub(load(variance + i, n), square), square);
    const Vec direction = divide(m, add(root(mul(v, splat(step.varianceScale))), splat(1e-8F)));
    store(mean + i, m, n);
    store(variance + i, v, n);
    store(weights + i, mulAdd(direction, splat(-step.rate), mul(load(weights + i, n), splat(step.keep))), n);
  });
}

}  // namespace
}  // namespace pinna
