// The vector type of the instruction set being compiled, and arithmetic on it.
// Everything here has internal linkage and uses no std:: template: the linker could
// otherwise keep the AVX2 copy of a function for every CPU.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__ARM_NEON)
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#define PINNA_INLINE inline __attribute__((always_inline))
#define PINNA_UNROLL _Pragma("GCC unroll 16")

namespace pinna {
namespace {

#if defined(__AVX512F__)
constexpr int kLanes = 16, kRegisters = 32;
#elif defined(__AVX2__)
constexpr int kLanes = 8, kRegisters = 16;
#elif defined(__aarch64__)
constexpr int kLanes = 4, kRegisters = 32;
#else
constexpr int kLanes = 4, kRegisters = 16;
#endif

using Vec = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Bits = uint32_t __attribute__((vector_size(4 * kLanes)));

// GCC compiles float operators on armv7 vectors to scalar code, so all arithmetic goes through these.
#if defined(__ARM_NEON)
PINNA_INLINE Vec splat(float x) { return vdupq_n_f32(x); }
PINNA_INLINE Vec load(const float* from) { return vld1q_f32(from); }
PINNA_INLINE void store(float* to, Vec x) { vst1q_f32(to, x); }
PINNA_INLINE Vec add(Vec a, Vec b) { return vaddq_f32(a, b); }
PINNA_INLINE Vec sub(Vec a, Vec b) { return vsubq_f32(a, b); }
PINNA_INLINE Vec mul(Vec a, Vec b) { return vmulq_f32(a, b); }
PINNA_INLINE Vec mulAdd(Vec a, Vec b, Vec c) { return vfmaq_f32(c, a, b); }
PINNA_INLINE Vec max(Vec a, Vec b) { return vmaxq_f32(a, b); }
PINNA_INLINE Vec min(Vec a, Vec b) { return vminq_f32(a, b); }
PINNA_INLINE Vec keepIfLess(Vec x, Vec a, Vec b) { return (Vec)((Bits)x & vcltq_f32(a, b)); }
PINNA_INLINE Vec keepIfEqual(Vec x, Vec a, Vec b) { return (Vec)((Bits)x & vceqq_f32(a, b)); }
PINNA_INLINE Vec toFloat(Ints x) { return vcvtq_f32_s32(x); }
#if defined(__aarch64__)
PINNA_INLINE Vec divide(Vec a, Vec b) { return vdivq_f32(a, b); }
PINNA_INLINE Vec root(Vec x) { return vsqrtq_f32(x); }
#else
// armv7 has only estimates; two Newton steps make them exact to a float.
PINNA_INLINE Vec divide(Vec a, Vec b) {
  Vec inverse = vrecpeq_f32(b);
  for (int i = 0; i < 2; i++) inverse = mul(inverse, vrecpsq_f32(b, inverse));
  return mul(a, inverse);
}
PINNA_INLINE Vec root(Vec x) {
  const Vec safe = max(x, splat(1e-36F));
  Vec inverse = vrsqrteq_f32(safe);
  for (int i = 0; i < 2; i++) inverse = mul(inverse, vrsqrtsq_f32(mul(safe, inverse), inverse));
  return mul(x, inverse);
}
#endif
#else
using Unaligned = float __attribute__((vector_size(4 * kLanes), aligned(4), may_alias));
PINNA_INLINE Vec splat(float x) { return x - Vec{}; }
PINNA_INLINE Vec load(const float* from) { return *reinterpret_cast<const Unaligned*>(from); }
PINNA_INLINE void store(float* to, Vec x) { *reinterpret_cast<Unaligned*>(to) = x; }
PINNA_INLINE Vec add(Vec a, Vec b) { return a + b; }
PINNA_INLINE Vec sub(Vec a, Vec b) { return a - b; }
PINNA_INLINE Vec mul(Vec a, Vec b) { return a * b; }
PINNA_INLINE Vec mulAdd(Vec a, Vec b, Vec c) { return a * b + c; }
PINNA_INLINE Vec divide(Vec a, Vec b) { return a / b; }
PINNA_INLINE Vec max(Vec a, Vec b) { return a > b ? a : b; }
PINNA_INLINE Vec min(Vec a, Vec b) { return a < b ? a : b; }
PINNA_INLINE Vec keepIfLess(Vec x, Vec a, Vec b) { return a < b ? x : Vec{}; }
PINNA_INLINE Vec keepIfEqual(Vec x, Vec a, Vec b) { return a == b ? x : Vec{}; }
PINNA_INLINE Vec toFloat(Ints x) { return __builtin_convertvector(x, Vec); }
#if defined(__AVX512F__)
PINNA_INLINE Vec root(Vec x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }
#elif defined(__AVX2__)
PINNA_INLINE Vec root(Vec x) { return _mm256_sqrt_ps(x); }
#else
PINNA_INLINE Vec root(Vec x) { return _mm_sqrt_ps(x); }
#endif
#endif

/// Folds the lanes into one value, half against half.
template <class Combine>
PINNA_INLINE float acrossLanes(Vec x, Combine combine) {
#if defined(__AVX512F__)
  x = combine(x, __builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7));
  x = combine(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11));
#elif defined(__AVX2__)
  x = combine(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
#endif
  return combine(combine(splat(x[0]), splat(x[2])), combine(splat(x[1]), splat(x[3])))[0];
}

/// The first `count` lanes; the others are zero.
PINNA_INLINE Vec load(const float* from, int count) {
  if (count == kLanes) return load(from);
  float lanes[kLanes] = {};
  __builtin_memcpy(lanes, from, count * sizeof(float));
  return load(lanes);
}

/// `x` in the first `count` lanes; the others are zero.
PINNA_INLINE Vec filled(float x, int count) {
  float lanes[kLanes] = {};
  for (int lane = 0; lane < count; lane++) lanes[lane] = x;
  return load(lanes);
}

PINNA_INLINE void store(float* to, Vec x, int count) {
  if (count == kLanes) return store(to, x);
  float lanes[kLanes];
  store(lanes, x);
  __builtin_memcpy(to, lanes, count * sizeof(float));
}

/// Calls `body(at, lanes)` on whole vectors, then once on what is left.
template <class Body>
PINNA_INLINE void sweep(size_t count, Body body) {
  size_t at = 0;
  for (; at + kLanes <= count; at += kLanes) body(at, kLanes);
  if (at < count) body(at, static_cast<int>(count - at));
}

template <int Value>
struct Constant {
  static constexpr int kValue = Value;
};

/// Calls `tile(Constant<height>, first row)` on tiles of up to Rows rows. Their heights are about equal, since a low
/// tile waits for its loads.
template <int Rows, class Tile>
PINNA_INLINE void forEachTile(int rows, Tile tile, int row = 0) {
  for (int left = rows - row; left >= Rows && (left % Rows == 0 || left > 2 * Rows - 2); left -= Rows, row += Rows)
    tile(Constant<Rows>{}, row);
  if constexpr (Rows > 1) {
    if (row < rows) forEachTile<Rows - 1>(rows, tile, row);
  }
}

PINNA_INLINE int smaller(int a, int b) { return a < b ? a : b; }

/// 1 / (1 + e^-x). e^-x is 2^n e^r with n whole and |r| ≤ ln(2) / 2, and e^r is its Taylor series.
PINNA_INLINE Vec sigmoidOf(Vec x) {
  const Vec rounder = splat(0x1.8p23F);  // adding it leaves the nearest whole number in the low bits
  const Vec exponent = mul(min(max(x, splat(-80)), splat(80)), splat(-1.44269504F));
  const Vec rounded = add(exponent, rounder);
  const Vec r = mul(sub(exponent, sub(rounded, rounder)), splat(0.69314718F));
  Vec series = mulAdd(splat(1.0F / 720), r, splat(1.0F / 120));
  series = mulAdd(series, r, splat(1.0F / 24));
  series = mulAdd(series, r, splat(1.0F / 6));
  series = mulAdd(series, r, splat(0.5F));
  series = mulAdd(series, r, splat(1));
  series = mulAdd(series, r, splat(1));
  const Vec power = (Vec)((Bits)series + ((Bits)rounded << 23));
  return divide(splat(1), add(power, splat(1)));
}

/// ln x. x is 2^n m with m in [√½, √2), and ln m is 2 artanh((m - 1) / (m + 1)).
PINNA_INLINE Vec logarithmOf(Vec x) {
  const Ints n = ((Ints)x - 0x3F3504F3) >> 23;
  const Vec m = (Vec)((Bits)x - ((Bits)n << 23));
  const Vec s = divide(sub(m, splat(1)), add(m, splat(1)));
  const Vec square = mul(s, s);
  Vec series = mulAdd(splat(2.0F / 7), square, splat(2.0F / 5));
  series = mulAdd(series, square, splat(2.0F / 3));
  series = mulAdd(series, square, splat(2));
  return mulAdd(toFloat(n), splat(0.69314718F), mul(series, s));
}

}  // namespace
}  // namespace pinna
