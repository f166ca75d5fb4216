#include "rbm/rbm.h"

#include "support.h"

using namespace pinna;

namespace {

/// The RBM of equations 4 to 8 in double precision.
struct Reference {
  Reference(RbmShape shape, ConstFloats parameters) : shape(shape), values(parameters.begin(), parameters.end()) {}

  double& w(int i, int j) { return values[i * shape.hidden + j]; }
  double& b(int i) { return values[shape.weightCount() + i]; }
  double& c(int j) { return values[shape.weightCount() + shape.visible + j]; }

  Exact up(const Exact& v) {
    Exact h;
    for (size_t row = 0; row < v.size(); row += shape.visible) {
      for (int j = 0; j < shape.hidden; j++) {
        double sum = c(j);
        for (int i = 0; i < shape.visible; i++) sum += v[row + i] * w(i, j);
        h.push_back(exactSigmoid(sum));
      }
    }
    return h;
  }

  Exact down(const Exact& h) {
    Exact v;
    for (size_t row = 0; row < h.size(); row += shape.hidden) {
      for (int i = 0; i < shape.visible; i++) {
        double sum = b(i);
        for (int j = 0; j < shape.hidden; j++) sum += h[row + j] * w(i, j);
        v.push_back(shape.gaussian ? sum : exactSigmoid(sum));
      }
    }
    return v;
  }

  static Exact sample(Exact probabilities, uint32_t seed) {
    for (double& p : probabilities) p = hashedDraw(seed++) < p ? 1 : 0;
    return probabilities;
  }

  /// Returns the summed squared reconstruction error.
  double update(const Exact& v0, const CdSettings& settings, Random& random) {
    const Exact h0 = up(v0);
    Exact v, h = h0;
    for (int step = 0; step < settings.gibbsSteps; step++) {
      v = down(sample(h, random.bits()));
      if (!shape.gaussian) v = sample(v, random.bits());
      h = up(v);
    }
    const int rows = static_cast<int>(v.size()) / shape.visible;
    const double rate = static_cast<double>(settings.rate) / rows;
    for (int row = 0; row < rows; row++) {
      const int x = row * shape.visible, y = row * shape.hidden;
      for (int i = 0; i < shape.visible; i++) b(i) += rate * (v0[x + i] - v[x + i]);
      for (int j = 0; j < shape.hidden; j++) {
        c(j) += rate * (h0[y + j] - h[y + j]);
        for (int i = 0; i < shape.visible; i++) w(i, j) += rate * (v0[x + i] * h0[y + j] - v[x + i] * h[y + j]);
      }
    }
    double error = 0;
    for (size_t i = 0; i < v.size(); i++) error += (v0[i] - v[i]) * (v0[i] - v[i]);
    return error;
  }

  /// -ln Σ_h e^(-E), by listing every hidden state.
  double freeEnergy(const float* v) {
    double sum = 0;
    for (int state = 0; state < 1 << shape.hidden; state++) {
      double energy = 0;
      for (int i = 0; i < shape.visible; i++)
        energy += shape.gaussian ? (v[i] - b(i)) * (v[i] - b(i)) / 2 : -b(i) * v[i];
      for (int j = 0; j < shape.hidden; j++) {
        if ((state >> j & 1) == 0) continue;
        energy -= c(j);
        for (int i = 0; i < shape.visible; i++) energy -= v[i] * w(i, j);
      }
      sum += std::exp(-energy);
    }
    return -std::log(sum);
  }

  /// The mean over binary rows, by listing every visible state too.
  double logLikelihood(const Values& data) {
    double partition = 0, sum = 0;
    for (int state = 0; state < 1 << shape.visible; state++) {
      Values v;
      for (int i = 0; i < shape.visible; i++) v.push_back(static_cast<float>(state >> i & 1));
      partition += std::exp(-freeEnergy(v.data()));
    }
    for (size_t row = 0; row < data.size(); row += shape.visible) sum -= freeEnergy(&data[row]) + std::log(partition);
    return sum * shape.visible / static_cast<double>(data.size());
  }

  RbmShape shape;
  Exact values;
};

}  // namespace

TEST_CASE("CD-k matches the reference given the same draws, and allocates nothing") {
  for (const bool gaussian : {false, true}) {
    for (const auto& [steps, hidden] : {std::pair{1, 5}, {3, 5}, {1, 3}, {3, 3}}) {  // 3 units go by the Gram matrix
      Random setup(6), ours(7), theirs(7);
      Rbm rbm({19, hidden, gaussian}, 10);
      copy(randomValues(setup, rbm.parameters().size), rbm.parameters().data);
      Reference reference(rbm.shape(), rbm.parameters());
      const Values data = randomValues(setup, size_t{27} * 19, 0, 1);  // the last batch is short
      const long before = allocations();
      double error = rbm.learn(data, {steps, 0.1F}, ours);
      CHECK(allocations() == before);
      for (size_t at = 0; at < data.size(); at += 190) {
        const Exact batch(data.data() + at, data.data() + std::min(data.size(), at + 190));
        error -= reference.update(batch, {steps, 0.1F}, theirs) / static_cast<double>(data.size());
      }
      CHECK(std::abs(error) < 1e-5);
      CHECK(worstError(rbm.parameters(), reference.values) < 1e-5);

      Values energies(27), reconstruction(data.size());
      Exact expected;
      rbm.freeEnergy(data, energies.data());
      for (size_t at = 0; at < data.size(); at += 19) expected.push_back(reference.freeEnergy(&data[at]));
      CHECK(worstError(energies, expected) < 1e-5);
      rbm.reconstruct(data, reconstruction.data());
      CHECK(worstError(reconstruction, reference.down(reference.up({data.begin(), data.end()}))) < 1e-5);
    }
  }
}

TEST_CASE("CD-1 raises the exact likelihood of a tiny RBM") {
  const Values data{1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1};
  Random random(8);
  Rbm rbm({6, 3, false}, 4);
  rbm.randomise(random, 0.1F);
  double before = Reference(rbm.shape(), rbm.parameters()).logLikelihood(data);
  CHECK(before == doctest::Approx(-6 * std::log(2)).epsilon(0.05));
  for (int round = 0; round < 3; round++) {
    for (int epoch = 0; epoch < 200; epoch++) rbm.learn(data, {1, 0.1F}, random);
    const double after = Reference(rbm.shape(), rbm.parameters()).logLikelihood(data);
    CHECK(after > before);
    before = after;
  }
  CHECK(before > -2.5);  // the best possible is -ln 4
}
