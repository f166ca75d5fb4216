// A real FFT and a filterbank with one frame in each lane, so that no step needs a shuffle
// and a frame's result does not depend on its neighbours.
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

namespace pinna {
namespace {

constexpr int kHalf = kFftSize / 2;

struct Complex {
  Vec re, im;
};

/// z × e^(-2πik / kFftSize)
PINNA_INLINE Complex rotate(Complex z, const SpectrumPlan& plan, int k) {
  const Vec cosine = splat(plan.cosine[k]), sine = splat(plan.sine[k]);
  return {mulAdd(z.re, cosine, mul(z.im, sine)), sub(mul(z.im, cosine), mul(z.re, sine))};
}

/// Even samples become real parts and odd ones imaginary parts, windowed, in bit-reversed order.
void gatherFrames(const SpectrumPlan& plan, const float* samples, int frames, Complex* z) {
  ptrdiff_t starts[kLanes];
  for (int lane = 0; lane < kLanes; lane++) starts[lane] = static_cast<ptrdiff_t>(smaller(lane, frames - 1)) * plan.hop;
  for (int n = 0, reversed = 0; n < kFftSize; n += 2) {
    Vec even{}, odd{};
    PINNA_UNROLL for (int lane = 0; lane < kLanes; lane++) {
      even[lane] = samples[starts[lane] + n];
      odd[lane] = samples[starts[lane] + n + 1];
    }
    z[reversed] = {mul(even, splat(plan.window[n])), mul(odd, splat(plan.window[n + 1]))};
    int bit = kHalf / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
  }
}

/// Radix-2 decimation in time over kHalf complex values.
void transform(const SpectrumPlan& plan, Complex* z) {
  for (int span = 1; span < kHalf; span *= 2) {
    const int turn = kHalf / span;
    for (int k = 0; k < span; k++) {
      for (int at = k; at < kHalf; at += 2 * span) {
        const Complex a = z[at], b = rotate(z[at + span], plan, k * turn);
        z[at] = {add(a.re, b.re), add(a.im, b.im)};
        z[at + span] = {sub(a.re, b.re), sub(a.im, b.im)};
      }
    }
  }
}

/// Untangles the even and odd samples' transforms into the real signal's power spectrum.
void binPowers(const SpectrumPlan& plan, const Complex* z, Vec* bins) {
  const auto power = [](Vec re, Vec im) { return mul(mulAdd(re, re, mul(im, im)), splat(0.25F)); };
  for (int k = 0; k <= kHalf / 2; k++) {
    const Complex a = z[k], b = z[(kHalf - k) % kHalf];
    const Complex even{add(a.re, b.re), sub(a.im, b.im)};
    const Complex odd = rotate({add(a.im, b.im), sub(b.re, a.re)}, plan, k);
    bins[k] = power(add(even.re, odd.re), add(even.im, odd.im));
    bins[kHalf - k] = power(sub(even.re, odd.re), sub(even.im, odd.im));
  }
}

void spectrum(const SpectrumPlan& plan, const float* samples, int frames, float* power) {
  Complex z[kHalf];
  Vec bins[kFftBins];
  for (int frame = 0; frame < frames; frame += kLanes) {
    const int count = smaller(kLanes, frames - frame);
    gatherFrames(plan, samples + static_cast<ptrdiff_t>(frame) * plan.hop, count, z);
    transform(plan, z);
    binPowers(plan, z, bins);
    const float* weight = plan.weights;
    for (int band = 0; band < plan.bands; band++) {
      Vec sum = splat(0);
      for (int k = 0; k < plan.count[band]; k++) sum = mulAdd(splat(*weight++), bins[plan.first[band] + k], sum);
      for (ptrdiff_t lane = 0; lane < count; lane++) power[(frame + lane) * plan.bands + band] = sum[lane];
    }
  }
}

void fourier(const SpectrumPlan& plan, const float* samples, int frames, float* re, float* im) {
  Complex z[kHalf];
  for (int frame = 0; frame < frames; frame += kLanes) {
    const int count = smaller(kLanes, frames - frame);
    gatherFrames(plan, samples + static_cast<ptrdiff_t>(frame) * plan.hop, count, z);
    transform(plan, z);
    for (int band = 0; band < plan.bands; band++) {
      const int k = 2 * band;
      const Complex a = z[k], b = z[(kHalf - k) % kHalf];
      const Complex odd = rotate({add(a.im, b.im), sub(b.re, a.re)}, plan, k);
      const ptrdiff_t at = static_cast<ptrdiff_t>(band) * frames + frame;
      store(re + at, mul(add(add(a.re, b.re), odd.re), splat(0.5F)), count);
      store(im + at, mul(add(sub(a.im, b.im), odd.im), splat(0.5F)), count);
    }
  }
}

}  // namespace
}  // namespace pinna
