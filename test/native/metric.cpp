#include "kernels/matrix.h"
#include "metric/cholesky.h"
#include "support.h"

using namespace pinna;

TEST_CASE("Cholesky solves and whitens at sizes around its block") {
  Random random(14);
  for (const int n : {1, 5, 24, 25, 61}) {
    const size_t size = static_cast<size_t>(n) * n;
    const Values rows = randomValues(random, 3 * size), truth = randomValues(random, size_t{3} * n);
    Values covariance(size), right(truth.size()), whitening(size), half(size), white(size);
    multiply(Matrix{rows.data(), 3 * n, n}.transposed(), rows.data(), n, covariance.data());
    multiply({covariance.data(), n, n}, truth.data(), 3, right.data());
    Values factor = covariance;
    factorise(factor.data(), n);
    solve(factor.data(), n, right.data(), 3);
    CHECK(worstError(right, {truth.begin(), truth.end()}) < 1e-4);

    whiteningOf(covariance, n, whitening.data());
    multiply({covariance.data(), n, n}, whitening.data(), n, half.data());
    multiply(Matrix{whitening.data(), n, n}.transposed(), half.data(), n, white.data());
    Exact identity(size);
    for (size_t i = 0; i < size; i += n + 1) identity[i] = 1;
    CHECK(worstError(white, identity) < 1e-4);
  }
}
