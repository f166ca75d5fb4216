// Vectors of bytes on the instruction set being compiled: four multiply-adds into each 32-bit lane.
// Inputs run from 0 to 127 and weights from -127 to 127, so the sum of two products fits 16 bits on every set.
#pragma once

#include "kernels/vector.h"

namespace pinna {
namespace {

PINNA_INLINE int32_t wordAt(const uint8_t* from) {
  int32_t word = 0;
  __builtin_memcpy(&word, from, sizeof word);
  return word;
}

// Each set defines these. `Weights` holds four depths of kLanes columns, in runs of kWeightRun depths for each column.
// `Inputs` holds four depths of one row.
#if defined(__AVX512VNNI__)
constexpr int kWeightRun = 4, kIntegerSums = 24;
using Weights = __m512i;
using Inputs = __m512i;
PINNA_INLINE Weights loadWeights(const int8_t* from) { return _mm512_loadu_si512(from); }
PINNA_INLINE Inputs loadInputs(const uint8_t* from) { return _mm512_set1_epi32(wordAt(from)); }
PINNA_INLINE Ints addProducts(Ints sums, Inputs a, Weights b) { return (Ints)_mm512_dpbusd_epi32((__m512i)sums, a, b); }
#elif defined(__AVX2__)
constexpr int kWeightRun = 4, kIntegerSums = 10;
using Weights = __m256i;
using Inputs = __m256i;
PINNA_INLINE Weights loadWeights(const int8_t* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}
PINNA_INLINE Inputs loadInputs(const uint8_t* from) { return _mm256_set1_epi32(wordAt(from)); }
PINNA_INLINE Ints addProducts(Ints sums, Inputs a, Weights b) {
  return sums + (Ints)_mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1));
}
#elif defined(__ARM_FEATURE_DOTPROD)
constexpr int kWeightRun = 4, kIntegerSums = 20;
using Weights = int8x16_t;
using Inputs = int8x8_t;
PINNA_INLINE Weights loadWeights(const int8_t* from) { return vld1q_s8(from); }
PINNA_INLINE Inputs loadInputs(const uint8_t* from) { return vreinterpret_s8_u8(vld1_u8(from)); }
PINNA_INLINE Ints addProducts(Ints sums, Inputs a, Weights b) { return vdotq_lane_s32(sums, b, a, 0); }
#elif defined(__ARM_NEON)
constexpr int kWeightRun = 2, kIntegerSums = kRegisters == 32 ? 12 : 8;  // more would spill
struct Weights {
  int8x8_t first, second;
};
using Inputs = Weights;
PINNA_INLINE Weights loadWeights(const int8_t* from) { return {vld1_s8(from), vld1_s8(from + 8)}; }
PINNA_INLINE Inputs loadInputs(const uint8_t* from) {
  int16_t first = 0, second = 0;
  __builtin_memcpy(&first, from, 2);
  __builtin_memcpy(&second, from + 2, 2);
  return {vreinterpret_s8_s16(vdup_n_s16(first)), vreinterpret_s8_s16(vdup_n_s16(second))};
}
PINNA_INLINE Ints addProducts(Ints sums, Inputs a, Weights b) {
  return vpadalq_s16(sums, vmlal_s8(vmull_s8(a.first, b.first), a.second, b.second));
}
#else
constexpr int kWeightRun = 2, kIntegerSums = 8;
struct Weights {
  __m128i first, second;
};
using Inputs = Weights;
PINNA_INLINE Weights loadWeights(const int8_t* from) {
  const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  return {_mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8), _mm_srai_epi16(_mm_unpackhi_epi8(bytes, bytes), 8)};
}
PINNA_INLINE Inputs loadInputs(const uint8_t* from) {
  const __m128i values = _mm_unpacklo_epi8(_mm_cvtsi32_si128(wordAt(from)), _mm_setzero_si128());
  return {_mm_shuffle_epi32(values, 0), _mm_shuffle_epi32(values, 0x55)};
}
PINNA_INLINE Ints addProducts(Ints sums, Inputs a, Weights b) {
  return sums + (Ints)_mm_madd_epi16(a.first, b.first) + (Ints)_mm_madd_epi16(a.second, b.second);
}
#endif

constexpr int kByteRun = 16;

/// Stores the lowest byte of each of kByteRun lanes, which must be 127 at most.
PINNA_INLINE void storeBytes(uint8_t* to, const Ints (&lanes)[kByteRun / kLanes]) {
#if defined(__AVX512F__)
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm512_maskz_cvtepi32_epi8(0xFFFF, (__m512i)lanes[0]));
#elif defined(__AVX2__)
  const __m256i words = _mm256_blend_epi16((__m256i)lanes[0], (__m256i)(lanes[1] << 16), 0xAA);
  const __m256i order = _mm256_set1_epi64x(0x0E0A06020C080400), bytes = _mm256_shuffle_epi8(words, order);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
#elif defined(__ARM_NEON)
  const auto narrow = [](Ints a, Ints b) { return vmovn_s16(vcombine_s16(vmovn_s32(a), vmovn_s32(b))); };
  vst1q_u8(to, vreinterpretq_u8_s8(vcombine_s8(narrow(lanes[0], lanes[1]), narrow(lanes[2], lanes[3]))));
#else
  const auto narrow = [](Ints a, Ints b) { return _mm_packs_epi32((__m128i)(a & 0xFF), (__m128i)(b & 0xFF)); };
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_packus_epi16(narrow(lanes[0], lanes[1]), narrow(lanes[2], lanes[3])));
#endif
}

}  // namespace
}  // namespace pinna
