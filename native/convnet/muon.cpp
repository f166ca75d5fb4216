#include "convnet/muon.h"

#include "core/threads.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr float kMomentum = 0.95F;

/// Five Newton-Schulz steps, X ← X (a + b XᵀX + c (XᵀX)²), bring the singular values of `x` near 1.
Floats orthogonalised(Floats x, Floats next, int columns, Floats gram, Floats polynomial) {
  constexpr float kA = 3.4445F, kB = -4.775F, kC = 2.0315F;
  const float scale = 1 / std::sqrt(kernels().dot(x.data, x.data, x.size) + 1e-30F);
  for (float& value : x) value *= scale;
  for (int round = 0; round < 5; round++) {
    const Matrix matrix{x.data, static_cast<int>(x.size / columns), columns};
    multiply(matrix.transposed(), x.data, columns, gram.data);
    multiply({gram.data, columns, columns}, gram.data, columns, polynomial.data);
    for (size_t i = 0; i < gram.size; i++) polynomial[i] = kB * gram[i] + kC * polynomial[i];
    for (size_t i = 0; i < gram.size; i += columns + 1) polynomial[i] += kA;
    multiply(matrix, polynomial.data, columns, next.data);
    std::swap(x, next);
  }
  return x;
}

}  // namespace

void Muon::plan(Plan& plan, const Network& network) {
  mean_ = plan.take(network.parameters().size);
  variance_ = plan.take(network.parameters().size);
  scratch_.clear();
  for (const Layer& layer : network.layers()) {
    scratch_.push_back({plan.take(layer.weightCount()), plan.take(layer.weightCount()),
                        plan.take(layer.maps, layer.maps), plan.take(layer.maps, layer.maps)});
  }
}

void Muon::update(Network& network, ConstFloats gradient, int step, float rate, float decay, int threads) {
  const int count = static_cast<int>(network.layers().size());
  parallelFor(threads, count, [&](int task) {
    const int index = count - 1 - task;  // the largest first
    const Layer& layer = network.layers()[index];
    if (!layer.weighted()) return;
    const auto adam = [&](size_t first, size_t size, float ownDecay) {
      Adam{mean_.slice(first, size), variance_.slice(first, size), step}.update(
          network.parameters().data + first, gradient.data + first, rate / 2, ownDecay);
    };
    adam(layer.offset + layer.weightCount(), layer.maps, 0);
    if (index == 0 || index == count - 1) return adam(layer.offset, layer.weightCount(), decay);

    const Scratch& scratch = scratch_[index];
    float *weights = network.parameters().data + layer.offset, *momentum = mean_.data + layer.offset;
    const float* slope = gradient.data + layer.offset;
    for (size_t i = 0; i < scratch.direction.size; i++) {
      momentum[i] = kMomentum * momentum[i] + slope[i];
      scratch.direction[i] = kMomentum * momentum[i] + slope[i];
    }
    const Floats direction =
        orthogonalised(scratch.direction, scratch.next, layer.maps, scratch.gram, scratch.polynomial);
    const float length = 0.2F * rate * std::sqrt(static_cast<float>(std::max(layer.taps(), layer.maps)));
    for (size_t i = 0; i < direction.size; i++) weights[i] = (1 - rate * decay) * weights[i] - length * direction[i];
  });
}

}  // namespace pinna
