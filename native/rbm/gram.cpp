// The CD-k update without forming the reconstruction v. Gaussian visible units take their means, v = h Wᵀ + b, so
// whatever the update needs of v follows from h and the Gram matrix WᵀW. Two large products remain of five.
#include "kernels/matrix.h"
#include "rbm/rbm.h"

namespace pinna {

bool Rbm::gramIsQuicker() const {
  const int64_t visible = shape_.visible, rows = batch_;
  return shape_.gaussian && 4 * (visible + rows) * shape_.hidden < 3 * rows * visible;
}

float Rbm::updateByGram(ConstFloats batch, const CdSettings& settings, Random& random) {
  const Kernels& k = kernels();
  const int visible = shape_.visible, hidden = shape_.hidden, rows = static_cast<int>(batch.size / visible);
  const size_t count = static_cast<size_t>(rows) * hidden;
  const Matrix weights{parameters_.data, visible, hidden}, data{batch.data, rows, visible};
  const Matrix states{scaled_.data, rows, hidden};
  const auto sumRows = [&](const float* values) {
    sums_.fill(0);
    addRows(values, rows, hidden, 1, sums_.data);
  };

  // The hidden units' drive from the reconstruction is h WᵀW + b W + c.
  multiply(data, weights.data, hidden, drives_.data, hiddenBias());
  k.sigmoid(positive_.data, drives_.data, count);
  multiply(weights.transposed(), weights.data, hidden, gram_.data);
  multiply({visibleBias(), 1, visible}, weights.data, hidden, sums_.data, hiddenBias());
  float error = 0;
  for (int step = 0; step < settings.gibbsSteps; step++) {
    k.bernoulli(scaled_.data, step == 0 ? positive_.data : negative_.data, random.bits(), count);
    multiply(states, gram_.data, hidden, negative_.data, sums_.data);
    error = k.dot(states.data, negative_.data, count);
    k.sigmoid(negative_.data, negative_.data, count);
  }

  // |data - v|² = |data|² + v · (v - 2 data), and v · x = h · (x W) + b · x.
  sumRows(states.data);
  const Floats dataSum = reconstruction_.slice(0, visible), excess = reconstruction_.slice(visible, visible);
  dataSum.fill(0);
  addRows(batch.data, rows, visible, 1, dataSum.data);
  transposeWeights();
  multiply({sums_.data, 1, hidden}, transposed_.data, visible, excess.data);
  k.addScaled(excess.data, visibleBias(), static_cast<float>(rows), visible);
  k.addScaled(excess.data, dataSum.data, -1, visible);  // the sum of v - data
  error += k.dot(batch.data, batch.data, batch.size) - 2 * k.dot(states.data, drives_.data, count) +
           k.dot(sums_.data, hiddenBias(), hidden) + k.dot(visibleBias(), excess.data, visible) -
           k.dot(visibleBias(), dataSum.data, visible);

  // vᵀ negative = W (hᵀ negative) + bᵀ Σ negative
  const float rate = settings.rate / static_cast<float>(rows);
  const Floats change = transposed_;
  for (float& mean : negative_.slice(0, count)) mean = -mean;
  sumRows(negative_.data);
  multiply(states.transposed(), negative_.data, hidden, gram_.data);
  multiply(weights, gram_.data, hidden, change.data);
  multiplyAdd({visibleBias(), visible, 1}, sums_.data, hidden, change.data);
  multiplyAdd(data.transposed(), positive_.data, hidden, change.data);
  addRows(positive_.data, rows, hidden, 1, sums_.data);
  k.addScaled(parameters_.data, change.data, rate, change.size);
  k.addScaled(hiddenBias(), sums_.data, rate, hidden);
  k.addScaled(visibleBias(), excess.data, -rate, visible);
  return std::max(error, 0.0F);
}

}  // namespace pinna
