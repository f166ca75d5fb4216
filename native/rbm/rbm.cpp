#include "rbm/rbm.h"

#include "core/error.h"
#include "kernels/matrix.h"

namespace pinna {

Rbm::Rbm(RbmShape shape, int batch)
    : shape_(shape), batch_(batch), memory_("the RBM", [&](Plan& plan) {
        parameters_ = plan.take(shape.parameterCount());
        transposed_ = plan.take(shape.hidden, shape.visible);
        positive_ = plan.take(batch, shape.hidden);
        negative_ = plan.take(batch, shape.hidden);
        scaled_ = plan.take(batch, shape.hidden);
        reconstruction_ = plan.take(batch, shape.visible);
        if (!gramIsQuicker()) return;
        gram_ = plan.take(shape.hidden, shape.hidden);
        drives_ = plan.take(batch, shape.hidden);
        sums_ = plan.take(shape.hidden);
      }) {}

void Rbm::randomise(Random& random, float deviation) {
  parameters_.fill(0);
  for (float& weight : parameters_.slice(0, shape_.weightCount())) weight = deviation * random.normal();
}

/// Calls `body(batch, first row, rows)`.
template <class Body>
void Rbm::forEachBatch(ConstFloats data, Body body) const {
  require(data.size % shape_.visible == 0, "the data must be whole rows of visible units");
  const size_t total = data.size / shape_.visible;
  for (size_t row = 0; row < total; row += batch_) {
    const size_t rows = std::min<size_t>(batch_, total - row);
    body(data.slice(row * shape_.visible, rows * shape_.visible), row, static_cast<int>(rows));
  }
}

void Rbm::transposeWeights() { transpose(Matrix{parameters_.data, shape_.visible, shape_.hidden}, transposed_.data); }

void Rbm::hiddenMeans(ConstFloats data, float* hidden) const {
  forEachBatch(data, [&](ConstFloats batch, size_t row, int rows) {
    float* means = hidden + row * shape_.hidden;
    multiply({batch.data, rows, shape_.visible}, parameters_.data, shape_.hidden, means, hiddenBias());
    kernels().sigmoid(means, means, static_cast<size_t>(rows) * shape_.hidden);
  });
}

void Rbm::visibleMeans(const float* hidden, int rows, float* visible) const {
  multiply({hidden, rows, shape_.hidden}, transposed_.data, shape_.visible, visible, visibleBias());
  if (!shape_.gaussian) kernels().sigmoid(visible, visible, static_cast<size_t>(rows) * shape_.visible);
}

// Equations 11 to 13. Hidden and binary visible states are sampled; Gaussian visible units take their means.
float Rbm::update(ConstFloats batch, const CdSettings& settings, Random& random) {
  const Kernels& k = kernels();
  const int rows = static_cast<int>(batch.size / shape_.visible);
  const size_t hiddenCount = static_cast<size_t>(rows) * shape_.hidden;
  transposeWeights();
  hiddenMeans(batch, positive_.data);
  for (int step = 0; step < settings.gibbsSteps; step++) {
    k.bernoulli(scaled_.data, step == 0 ? positive_.data : negative_.data, random.bits(), hiddenCount);
    visibleMeans(scaled_.data, rows, reconstruction_.data);
    if (!shape_.gaussian) k.bernoulli(reconstruction_.data, reconstruction_.data, random.bits(), batch.size);
    hiddenMeans(reconstruction_.slice(0, batch.size), negative_.data);
  }
  const auto nudge = [&](const float* visible, const float* hidden, float rate) {
    scaled_.fill(0);
    k.addScaled(scaled_.data, hidden, rate, hiddenCount);
    multiplyAdd(Matrix{visible, rows, shape_.visible}.transposed(), scaled_.data, shape_.hidden, parameters_.data);
    addRows(hidden, rows, shape_.hidden, rate, hiddenBias());
  };
  const float rate = settings.rate / static_cast<float>(rows);
  nudge(batch.data, positive_.data, rate);
  nudge(reconstruction_.data, negative_.data, -rate);
  k.addScaled(reconstruction_.data, batch.data, -1, batch.size);
  addRows(reconstruction_.data, rows, shape_.visible, -rate, visibleBias());
  return k.dot(reconstruction_.data, reconstruction_.data, batch.size);
}

double Rbm::learn(ConstFloats data, const CdSettings& settings, Random& random) {
  require(data.size > 0, "an RBM needs at least one row to learn from");
  double error = 0;
  forEachBatch(data, [&](ConstFloats batch, size_t, int) {
    error += gramIsQuicker() ? updateByGram(batch, settings, random) : update(batch, settings, random);
  });
  if (!allFinite(parameters_)) throw Error("diverged", "RBM training diverged: lower the rate or standardise the data");
  return error / static_cast<double>(data.size);
}

void Rbm::reconstruct(ConstFloats data, float* visible) {
  transposeWeights();
  forEachBatch(data, [&](ConstFloats batch, size_t row, int rows) {
    hiddenMeans(batch, positive_.data);
    visibleMeans(positive_.data, rows, visible + row * shape_.visible);
  });
}

void Rbm::freeEnergy(ConstFloats data, float* energies) {
  const Kernels& k = kernels();
  const float* bias = visibleBias();
  forEachBatch(data, [&](ConstFloats batch, size_t first, int rows) {
    multiply({batch.data, rows, shape_.visible}, parameters_.data, shape_.hidden, positive_.data, hiddenBias());
    for (int row = 0; row < rows; row++) {
      const float* v = batch.row(row, shape_.visible);
      float energy = -k.dot(v, bias, shape_.visible);
      if (shape_.gaussian) energy += (k.dot(v, v, shape_.visible) + k.dot(bias, bias, shape_.visible)) / 2;
      for (const float drive : Floats(positive_.row(row, shape_.hidden), shape_.hidden)) {
        energy -= std::max(drive, 0.0F) + std::log1p(std::exp(-std::abs(drive)));
      }
      energies[first + row] = energy;
    }
  });
}

}  // namespace pinna
