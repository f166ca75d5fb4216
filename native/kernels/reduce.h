// Kernels that reduce many values to one or two. kernels.h says what each computes.
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

namespace pinna {
namespace {

/// Runs `sum = term(values, lanes, sum)` over the vectors of x, and adds up the lanes.
template <class Term>
PINNA_INLINE float sumOver(const float* x, size_t count, Term term) {
  constexpr size_t kChains = 4;  // hide the adder's latency
  Vec sums[kChains] = {};
  size_t at = 0;
  for (; at + kChains * kLanes <= count; at += kChains * kLanes) {
    PINNA_UNROLL for (size_t i = 0; i < kChains; i++) sums[i] = term(x + at + i * kLanes, kLanes, sums[i]);
  }
  Vec sum = add(add(sums[0], sums[1]), add(sums[2], sums[3]));
  sweep(count - at, [&](size_t i, int n) { sum = term(x + at + i, n, sum); });
  return acrossLanes(sum, [](Vec a, Vec b) { return add(a, b); });
}

float dot(const float* x, const float* y, size_t count) {
  return sumOver(x, count,
                 [=](const float* at, int n, Vec sum) { return mulAdd(load(at, n), load(y + (at - x), n), sum); });
}

Range rangeOf(const float* x, size_t count) {
  constexpr size_t kChains = 4;  // hide the comparison's latency
  Vec lows[kChains] = {}, highs[kChains] = {};
  size_t at = 0;
  for (; at + kChains * kLanes <= count; at += kChains * kLanes) {
    PINNA_UNROLL for (size_t i = 0; i < kChains; i++) {
      const Vec values = load(x + at + i * kLanes);
      lows[i] = min(lows[i], values);
      highs[i] = max(highs[i], values);
    }
  }
  Vec low = min(min(lows[0], lows[1]), min(lows[2], lows[3]));
  Vec high = max(max(highs[0], highs[1]), max(highs[2], highs[3]));
  sweep(count - at, [&](size_t i, int n) {
    // A value may count twice, so the last vector can overlap the one before.
    const Vec values = n < kLanes && count >= kLanes ? load(x + count - kLanes) : load(x + at + i, n);
    low = min(low, values);
    high = max(high, values);
  });
  return {acrossLanes(low, [](Vec a, Vec b) { return min(a, b); }),
          acrossLanes(high, [](Vec a, Vec b) { return max(a, b); })};
}

// If k values lie above t, their mean is t + Σ max(x - t, 0) / k. Bisection finds such a t without sorting.
float meanOfLargest(const float* x, size_t count, int largest) {
  const auto wanted = static_cast<float>(largest);
  Range range = rangeOf(x, count);
  float bar = 0;
  const auto excess = [&](const float* at, int n) {
    return n == kLanes ? sub(load(at), splat(bar)) : sub(load(at, n), filled(bar, n));
  };
  for (int round = 0; round < 24; round++) {  // only ties need them all
    bar = (range.low + range.high) / 2;
    const float above = sumOver(x, count, [&](const float* at, int n, Vec sum) {
      return add(sum, keepIfLess(splat(1), splat(0), excess(at, n)));
    });
    if (above == wanted) break;
    (above > wanted ? range.low : range.high) = bar;
  }
  return bar + sumOver(x, count, [&](const float* at, int n, Vec sum) {
                 return add(sum, max(excess(at, n), splat(0)));
               }) / wanted;
}

}  // namespace
}  // namespace pinna
