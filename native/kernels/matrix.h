// Ordinary matrices on top of the product kernel.
#pragma once

#include "core/span.h"
#include "kernels/kernels.h"

namespace pinna {

/// A view of a matrix, row-major unless transposed.
struct Matrix {
  const float* data;
  int rows, columns;
  int rowStride = columns, columnStride = 1;

  Matrix transposed() const { return {data, columns, rows, columnStride, rowStride}; }
};

/// The product c = a b, to be adjusted or run. `b` [a.columns × columns] and `c` are row-major.
inline Product product(const Matrix& a, const float* b, int columns, float* c) {
  return {a.rows, columns, a.columns, a.data, {a.rowStride}, {a.columnStride}, b, columns, c, {columns}};
}

/// c = a b + bias
inline void multiply(const Matrix& a, const float* b, int columns, float* c, const float* bias = nullptr) {
  Product job = product(a, b, columns, c);
  job.bias = bias;
  kernels().multiply(job);
}

/// c += a b
inline void multiplyAdd(const Matrix& a, const float* b, int columns, float* c) {
  Product job = product(a, b, columns, c);
  job.accumulate = true;
  kernels().multiply(job);
}

/// sums [columns] += scale × the sum of all rows
inline void addRows(const float* rows, int count, int columns, float scale, float* sums) {
  multiplyAdd({&scale, 1, count, 0, 0}, rows, columns, sums);
}

/// Writes the transpose of a row-major matrix, row-major.
inline void transpose(const Matrix& from, float* to) {
  kernels().transpose(from.data, from.rows, from.columns, from.rowStride, to);
}

}  // namespace pinna
