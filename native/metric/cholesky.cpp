#include "metric/cholesky.h"

#include "core/workspace.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr int kBlock = 24;  // rows finished between two matrix products

void scale(float* row, int count, float factor) {
  for (int i = 0; i < count; i++) row[i] *= factor;
}

/// rows [count × columns] -= a b, with `b` and `rows` both `stride` wide.
void subtractProduct(const Matrix& a, const float* b, int stride, int columns, float* rows) {
  const auto negate = [&] {
    for (ptrdiff_t row = 0; row < a.rows; row++) scale(rows + row * stride, columns, -1);
  };
  Product job = product(a, b, columns, rows);
  job.bStride = job.cRows.stride = stride;
  job.accumulate = true;
  negate();
  kernels().multiply(job);
  negate();
}

/// Replaces `b` [n × columns] with U⁻ᵀ b.
void solveLower(const float* u, int n, float* b, int columns) {
  const ConstFloats factor(u, static_cast<size_t>(n) * n);
  const Floats rows(b, static_cast<size_t>(n) * columns);
  for (int first = 0; first < n; first += kBlock) {
    const int end = std::min(n, first + kBlock);
    subtractProduct(Matrix{u + first, first, end - first, n}.transposed(), b, columns, columns,
                    rows.row(first, columns));
    for (int i = first; i < end; i++) {
      for (int k = first; k < i; k++)
        kernels().addScaled(rows.row(i, columns), rows.row(k, columns), -factor.row(k, n)[i], columns);
      scale(rows.row(i, columns), columns, 1 / factor.row(i, n)[i]);
    }
  }
}

}  // namespace

void factorise(float* a, int n) {
  const Floats matrix(a, static_cast<size_t>(n) * n);
  for (int first = 0; first < n; first += kBlock) {
    const int end = std::min(n, first + kBlock);
    subtractProduct(Matrix{a + first, first, end - first, n}.transposed(), a + first, n, n - first,
                    matrix.row(first, n) + first);
    for (int i = first; i < end; i++) {
      float* row = matrix.row(i, n) + i;
      for (int k = first; k < i; k++) kernels().addScaled(row, matrix.row(k, n) + i, -matrix.row(k, n)[i], n - i);
      scale(row, n - i, 1 / std::sqrt(std::max(row[0], 1e-12F)));
    }
  }
}

void solve(const float* u, int n, float* b, int columns) {
  const ConstFloats factor(u, static_cast<size_t>(n) * n);
  const Floats rows(b, static_cast<size_t>(n) * columns);
  solveLower(u, n, b, columns);
  for (int end = n; end > 0; end -= kBlock) {
    const int first = std::max(0, end - kBlock);
    subtractProduct({factor.row(first, n) + end, end - first, n - end, n}, rows.row(end, columns), columns, columns,
                    rows.row(first, columns));
    for (int i = end - 1; i >= first; i--) {
      for (int k = i + 1; k < end; k++)
        kernels().addScaled(rows.row(i, columns), rows.row(k, columns), -factor.row(i, n)[k], columns);
      scale(rows.row(i, columns), columns, 1 / factor.row(i, n)[i]);
    }
  }
}

void whiteningOf(ConstFloats covariance, int n, float* whitening) {
  Floats factor, inverse;
  const Workspace memory("the metric", [&](Plan& plan) {
    factor = plan.take(n, n);
    inverse = plan.take(n, n);
  });
  copy(covariance, factor.data);
  factorise(factor.data, n);
  for (int i = 0; i < n; i++) inverse.row(i, n)[i] = 1;
  solveLower(factor.data, n, inverse.data, n);
  transpose(Matrix{inverse.data, n, n}, whitening);
}

}  // namespace pinna
