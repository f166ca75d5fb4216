// The matrix product in integers, in register tiles, and the rounding of its inputs.
#pragma once

#include "kernels/bytes.h"
#include "kernels/kernels.h"

namespace pinna {
namespace {

constexpr int kPanelVectors = kRegisters / 8, kPanelColumns = kPanelVectors * kLanes;
constexpr int kVectorBytes = 4 * kLanes;

void quantise(const Quantisation& given) {
  const Quantisation job = given;  // a copy, so that stores cannot alias it
  // Adding 1.5 × 2²³ leaves the nearest whole number in the low bits.
  const Vec low = splat(job.low), inverse = splat(1 / job.step), rounder = splat(0x1.8p23F);
  const auto convert = [&](const float* from, uint8_t* to) {
    Ints lanes[kByteRun / kLanes];
    PINNA_UNROLL for (ptrdiff_t v = 0; v < kByteRun / kLanes; v++) {
      lanes[v] = (Ints)mulAdd(sub(load(from + v * kLanes), low), inverse, rounder);
    }
    storeBytes(to, lanes);
  };
  const int whole = job.width / kByteRun * kByteRun;
  const float* from = job.from;
  uint8_t* to = job.to;
  for (int at = 0; at < whole; at += kByteRun) {
    for (ptrdiff_t row = 0; row < job.rows; row++) convert(from + row * job.width + at, to + row * job.toStride + at);
  }
  for (ptrdiff_t row = 0; row < job.rows && whole < job.width; row++) {
    float values[kByteRun] = {};
    uint8_t bytes[kByteRun];
    __builtin_memcpy(values, from + row * job.width + whole, (job.width - whole) * sizeof(float));
    convert(values, bytes);
    __builtin_memcpy(to + row * job.toStride + whole, bytes, job.width - whole);
  }
}

/// Panels of columns follow one another. Each is [depth / kWeightRun × vectors × lanes × kWeightRun], except that a
/// vector's four depths stay together.
void arrangeWeights(const int8_t* const* rows, int depth, int columns, int8_t* to) {
  for (int panel = 0; panel < columns; panel += kPanelColumns) {
    for (int k = 0; k < depth; k += 4) {
      for (int first = panel; first < smaller(columns, panel + kPanelColumns); first += kLanes, to += kVectorBytes) {
        int8_t block[4][kLanes] = {};
        for (int i = 0; i < smaller(4, depth - k); i++) {
          first + kLanes <= columns ? __builtin_memcpy(block[i], rows[k + i] + first, kLanes)
                                    : __builtin_memcpy(block[i], rows[k + i] + first, columns - first);
        }
        for (int lane = 0; lane < kLanes; lane++) {
          PINNA_UNROLL for (int i = 0; i < 4; i++) {
            to[(i / kWeightRun * kLanes + lane) * kWeightRun + i % kWeightRun] = block[i][lane];
          }
        }
      }
    }
  }
}

template <int Rows, int Vectors>
void integerTile(const IntegerProduct& product, const int8_t* b, int row, int column) {
  const QuantisedRow* rows = product.a + row;
  const uint8_t* a[Rows];
  Ints sums[Rows][Vectors];
  PINNA_UNROLL for (int r = 0; r < Rows; r++) {
    a[r] = rows[r].values;
    PINNA_UNROLL for (int v = 0; v < Vectors; v++) sums[r][v] = Ints{};
  }
  const auto addDepths = [&](ptrdiff_t k) __attribute__((always_inline)) {
    Weights weights[Vectors];
    PINNA_UNROLL for (int v = 0; v < Vectors; v++, b += kVectorBytes) weights[v] = loadWeights(b);
    PINNA_UNROLL for (int r = 0; r < Rows; r++) {
      const Inputs inputs = loadInputs(a[r] + k);
      PINNA_UNROLL for (int v = 0; v < Vectors; v++) sums[r][v] = addProducts(sums[r][v], inputs, weights[v]);
    }
  };
  const ptrdiff_t depth = product.depth;
  ptrdiff_t k = 0;
  // While listening live, the deep layers get one row. Unrolling then gives an in-order core work between its loads.
  for (; Rows == 1 && k + 16 <= depth; k += 16) {
    PINNA_UNROLL for (int i = 0; i < 16; i += 4) addDepths(k + i);
  }
  // Written as a do-while loop, this makes GCC 12 spill the sums.
  for (; k < depth; k += 4) addDepths(k);

  const ptrdiff_t columns = product.columns, first = row * columns + column;
  const float *scales = product.b.scales + column, *totals = product.b.totals + column;
  const float *biases = product.b.biases + column, *residual = product.residual;
  const Vec least = splat(product.rectify ? 0 : -__builtin_inff());
  // The last vector may reach past the columns, so a tile that has such a one is finished through a copy.
  const bool direct = column + Vectors * kLanes <= columns && residual == nullptr;
  float copied[Rows][Vectors * kLanes];
  float* const c = product.c + first;
  PINNA_UNROLL for (ptrdiff_t r = 0; r < Rows; r++) {
    const Vec step = splat(rows[r].step), low = splat(rows[r].low), floor = direct ? least : splat(-__builtin_inff());
    float* to = direct ? c + r * columns : copied[r];
    PINNA_UNROLL for (ptrdiff_t v = 0; v < Vectors; v++) {
      const Vec sum = mulAdd(toFloat(sums[r][v]), step, mul(low, load(totals + v * kLanes)));
      store(to + v * kLanes, max(floor, mulAdd(sum, load(scales + v * kLanes), load(biases + v * kLanes))));
    }
  }
  for (ptrdiff_t r = 0; r < Rows && !direct; r++) {
    sweep(smaller(Vectors * kLanes, product.columns - column), [&](size_t i, int n) {
      const Vec added = residual != nullptr ? load(residual + first + r * columns + i, n) : splat(0);
      store(c + r * columns + i, max(least, add(load(copied[r] + i), added)), n);
    });
  }
}

template <int Vectors = kPanelVectors>
void multiplyIntegers(const IntegerProduct& product, int column) {
  const ptrdiff_t depth = ptrdiff_t{(product.depth + 3) / 4} * 4;
  for (; product.columns - column > (Vectors - 1) * kLanes; column += Vectors * kLanes) {
    forEachTile<(kIntegerSums / Vectors < 8 ? kIntegerSums / Vectors : 8)>(product.rows, [&](auto rows, int row) {
      integerTile<rows.kValue, Vectors>(product, product.b.bytes + column * depth, row, column);
    });
  }
  if constexpr (Vectors > 1) multiplyIntegers<Vectors - 1>(product, column);
}

void multiplyIntegers(const IntegerProduct& product) { multiplyIntegers(product, 0); }

}  // namespace
}  // namespace pinna
