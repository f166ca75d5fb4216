// Matrix product in register tiles: each value of A is broadcast against a few vectors of B.
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

namespace pinna {
namespace {

constexpr int kTileVectors = kRegisters / 8;
constexpr int kDepthBlock = 256;  // keeps a panel of B in the nearest caches

/// Rows of a tile: as many sums as leave registers for B and one value of A.
constexpr int tileRows(int vectors) {
  if (vectors == 1) return 8;
#if defined(__aarch64__)
  return vectors == 4 ? 5 : 6;  // every row's value of A gets a register of its own
#elif defined(__arm__)
  return 4;
#else
  return 6;
#endif
}

/// Some columns of B over some of the depth, and what to do with their sums.
struct Panel {
  const float* b;
  ptrdiff_t bStride;
  const int32_t* steps;  // [depth] offsets along A's rows
  int depth, column;
  int lanes;  // real columns in the last vector
  const float* bias;
  bool accumulate, rectify;
};

PINNA_INLINE ptrdiff_t offset(const Axis& axis, int index) {
  return axis.table != nullptr ? axis.table[index] : static_cast<ptrdiff_t>(index) * axis.stride;
}

template <int Rows, int Vectors>
void multiplyTile(const Product& product, const Panel& panel, int row) {
  const int lanes = Vectors == 1 ? panel.lanes : kLanes;
  const float* a[Rows];
  Vec sums[Rows][Vectors];
  PINNA_UNROLL for (int r = 0; r < Rows; r++) a[r] = product.a + offset(product.aRows, row + r);
  PINNA_UNROLL for (ptrdiff_t v = 0; v < Vectors; v++) {
    const Vec bias = panel.bias != nullptr ? load(panel.bias + v * kLanes, lanes) : splat(0);
    PINNA_UNROLL for (int r = 0; r < Rows; r++) sums[r][v] = bias;
  }
  const float* b = panel.b;
  const ptrdiff_t bStride = panel.bStride;
  for (const int32_t *step = panel.steps, *end = step + panel.depth; step != end; step++, b += bStride) {
    const ptrdiff_t at = *step;
    Vec columns[Vectors];
    PINNA_UNROLL for (ptrdiff_t v = 0; v < Vectors; v++) columns[v] = load(b + v * kLanes);
    PINNA_UNROLL for (int r = 0; r < Rows; r++) {
      const Vec value = splat(a[r][at]);
      PINNA_UNROLL for (int v = 0; v < Vectors; v++) sums[r][v] = mulAdd(value, columns[v], sums[r][v]);
    }
  }
  const bool accumulate = panel.accumulate, rectify = panel.rectify;
  PINNA_UNROLL for (int r = 0; r < Rows; r++) {
    float* c = product.c + offset(product.cRows, row + r) + panel.column;
    PINNA_UNROLL for (ptrdiff_t v = 0; v < Vectors; v++) {
      Vec sum = sums[r][v];
      if (accumulate) sum = add(sum, load(c + v * kLanes, lanes));
      if (rectify) sum = max(sum, splat(0));
      store(c + v * kLanes, sum, lanes);
    }
  }
}

template <int Vectors>
void multiplyPanel(const Product& product, const Panel& panel) {
  forEachTile<tileRows(Vectors)>(product.rows,
                                 [&](auto rows, int row) { multiplyTile<rows.kValue, Vectors>(product, panel, row); });
}

/// Every whole vector of columns from `panel.column` on, widest panels first.
template <int Vectors>
PINNA_INLINE void multiplyColumns(const Product& product, Panel& panel) {
  constexpr int kWidth = Vectors * kLanes;
  for (; panel.column + kWidth <= product.columns; panel.column += kWidth) {
    multiplyPanel<Vectors>(product, panel);
    panel.b += kWidth;
    if (panel.bias != nullptr) panel.bias += kWidth;
  }
  if constexpr (Vectors > 1) multiplyColumns<Vectors - 1>(product, panel);
}

/// The last columns, too few for a vector, are copied so that no load reads past B.
void multiplyRemainder(const Product& product, Panel panel) {
  alignas(Vec) float padded[kDepthBlock][kLanes];
  panel.lanes = product.columns - panel.column;
  for (int k = 0; k < panel.depth; k++) {
    __builtin_memset(padded[k], 0, sizeof padded[k]);
    __builtin_memcpy(padded[k], panel.b + k * panel.bStride, panel.lanes * sizeof(float));
  }
  panel.b = padded[0];
  panel.bStride = kLanes;
  multiplyPanel<1>(product, panel);
}

void multiply(const Product& product) {
  int32_t strided[kDepthBlock];
  int from = 0;
  do {
    const int depth = smaller(kDepthBlock, product.depth - from);
    const int32_t* table = product.aDepth.table;
    if (table == nullptr) {
      for (int k = 0; k < depth; k++) strided[k] = (from + k) * product.aDepth.stride;
    }
    Panel panel{product.b + static_cast<ptrdiff_t>(from) * product.bStride,
                product.bStride,
                table != nullptr ? table + from : strided,
                depth,
                0,
                kLanes,
                from == 0 ? product.bias : nullptr,
                product.accumulate || from > 0,
                product.rectify && from + depth == product.depth};
    multiplyColumns<kTileVectors>(product, panel);
    if (panel.column < product.columns) multiplyRemainder(product, panel);
    from += depth;
  } while (from < product.depth);
}

void transpose(const float* from, int rows, int columns, int stride, float* to) {
  using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
  const ptrdiff_t wholeRows = ptrdiff_t{rows / 4} * 4, wholeColumns = ptrdiff_t{columns / 4} * 4;
  const auto evens = [](Four a, Four b) -> Four { return __builtin_shufflevector(a, b, 0, 2, 4, 6); };
  const auto odds = [](Four a, Four b) -> Four { return __builtin_shufflevector(a, b, 1, 3, 5, 7); };
  for (ptrdiff_t column = 0; column < wholeColumns; column += 4) {
    for (ptrdiff_t row = 0; row < wholeRows; row += 4) {
      const auto in = [&](ptrdiff_t i) { return *reinterpret_cast<const Four*>(from + (row + i) * stride + column); };
      const Four a = evens(in(0), in(1)), b = evens(in(2), in(3)), c = odds(in(0), in(1)), d = odds(in(2), in(3));
      const Four out[] = {evens(a, b), evens(c, d), odds(a, b), odds(c, d)};
      PINNA_UNROLL for (ptrdiff_t i = 0; i < 4; i++) * reinterpret_cast<Four*>(to + (column + i) * rows + row) = out[i];
    }
  }
  for (ptrdiff_t column = wholeRows == rows ? wholeColumns : 0; column < columns; column++) {
    for (ptrdiff_t row = column < wholeColumns ? wholeRows : 0; row < rows; row++)
      to[column * rows + row] = from[row * stride + column];
  }
}

double spinFma(int rounds) {
  constexpr int kChains = 12;  // enough to hide the latency of two pipes
  volatile float opaque = 0.5F;
  const Vec half = splat(opaque);
  Vec sums[kChains];
  PINNA_UNROLL for (Vec& sum : sums) sum = splat(opaque);
  for (int round = 0; round < rounds; round++) {
    PINNA_UNROLL for (Vec& sum : sums) sum = mulAdd(sum, half, sum);
    PINNA_UNROLL for (Vec& sum : sums) sum = mulAdd(sum, splat(-1.0F / 3), sum);
  }
  PINNA_UNROLL for (const Vec& sum : sums) opaque = sum[0] + sum[kLanes - 1];
  return 4.0 * kChains * kLanes * rounds;
}

}  // namespace
}  // namespace pinna
