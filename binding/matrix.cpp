#include "kernels/matrix.h"

#include "addon.h"
#include "metric/cholesky.h"
#include "values.h"

namespace pinna::binding {
namespace {

constexpr int kMostWidth = 1 << 14;

Napi::Value multiplied(const Call& call) {
  const int columns = call(2, "the columns").integer(1, kMostWidth);
  const ConstFloats b = call(1, "the right matrix").floats(columns, 1);
  const size_t depth = b.size / columns;
  const ConstFloats a = call(0, "the left matrix").floats(depth);
  require(a.size / depth <= (size_t{1} << 28) / columns, "the product would be over 2^28 values long");
  Napi::Float32Array c = newFloats(call.env, a.size / depth * columns);
  multiply({a.data, static_cast<int>(a.size / depth), static_cast<int>(depth)}, b.data, columns, c.Data());
  return c;
}

Napi::Value addScatter(const Call& call) {
  const int width = call(2, "the width").integer(1, kMostWidth);
  const ConstFloats rows = call(1, "the rows").floats(width);
  const Floats sum = call(0, "the sum").exactly(static_cast<size_t>(width) * width);
  multiplyAdd(Matrix{rows.data, static_cast<int>(rows.size / width), width}.transposed(), rows.data, width, sum.data);
  return call.env.Undefined();
}

Napi::Value whitening(const Call& call) {
  const int width = call(1, "the width").integer(1, kMostWidth);
  const ConstFloats covariance = call(0, "the covariance").exactly(static_cast<size_t>(width) * width);
  Napi::Float32Array matrix = newFloats(call.env, covariance.size);
  whiteningOf(covariance, width, matrix.Data());
  return matrix;
}

Napi::Value largestMean(const Call& call) {
  const int count = call(1, "the count").integer(1, kMostWidth);
  const Floats values = call(0, "the values").floats(1, count);
  return toJs(call.env, kernels().meanOfLargest(values.data, values.size, count));
}

Napi::Value spinFma(const Call& call) {
  return toJs(call.env, kernels().spinFma(call(0, "the rounds").integer(0, 1 << 24)));
}

}  // namespace

void exportMatrix(Napi::Object exports) {
  define(exports, "multiply", multiplied);
  define(exports, "addScatter", addScatter);
  define(exports, "meanOfLargest", largestMean);
  define(exports, "spinFma", spinFma);
  define(exports, "whitening", whitening);
}

}  // namespace pinna::binding
