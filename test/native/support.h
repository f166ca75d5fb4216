#pragma once

#include <doctest/doctest.h>

#include <vector>

#include "core/random.h"
#include "core/span.h"

using Values = std::vector<float>;
using Exact = std::vector<double>;

/// Calls to operator new so far.
long allocations();

inline Values randomValues(pinna::Random& random, size_t count, float low = -1, float high = 1) {
  Values values(count);
  for (float& value : values) value = random.between(low, high);
  return values;
}

inline double exactSigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// The largest difference, as a share of the largest expected value or of `scale` if that is larger.
inline double worstError(pinna::ConstFloats actual, const Exact& expected, double scale = 1) {
  REQUIRE(actual.size == expected.size());
  double worst = 0;
  for (size_t i = 0; i < actual.size; i++) {
    worst = std::isfinite(actual[i]) ? std::max(worst, std::abs(actual[i] - expected[i])) : INFINITY;
    scale = std::max(scale, std::abs(expected[i]));
  }
  return worst / scale;
}

/// Central differences of `error()` with respect to each of `values`.
template <class Error>
Exact numericalGradient(Exact& values, Error error) {
  constexpr double kStep = 1e-6;
  Exact gradient;
  for (double& value : values) {
    value += kStep;
    const double above = error();
    value -= 2 * kStep;
    gradient.push_back((above - error()) / (2 * kStep));
    value += kStep;
  }
  return gradient;
}

/// The draw in [0, 1) that Kernels::bernoulli compares with probability i, given `seed + i`.
inline double hashedDraw(uint32_t counter) {
  counter = (counter ^ (counter >> 16)) * 0x85EBCA6BU;
  counter = (counter ^ (counter >> 13)) * 0xC2B2AE35U;
  return ((counter ^ (counter >> 16)) >> 8) / 16777216.0;
}
