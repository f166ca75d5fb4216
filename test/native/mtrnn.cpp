#include "core/error.h"
#include "mtrnn/learner.h"
#include "mtrnn/replay.h"
#include "support.h"

using namespace pinna;

namespace {

/// Equations 1 to 5 as printed, in double precision. Appends the IO outputs to `outputs` if given.
double referenceError(const MtrnnShape& shape, const Exact& weights, const Values& data, const double* slow,
                      Exact* outputs = nullptr) {
  const int nodes = shape.nodes();
  Exact u(nodes), x(nodes);
  for (int i = 0; i < shape.io; i++) u[i] = std::log(data[i] / (1.0 - data[i]));
  std::copy_n(slow, shape.slow, u.begin() + shape.firstSlow());
  std::transform(u.begin(), u.end(), x.begin(), exactSigmoid);
  double error = 0;
  for (size_t at = shape.io; at < data.size(); at += shape.io) {
    const Exact before = x;
    for (int i = 0; i < nodes; i++) {
      const double tau = i < shape.io ? shape.ioTau : i < shape.firstSlow() ? shape.fastTau : shape.slowTau;
      double sum = 0;
      for (int j = 0; j < nodes; j++) {
        const bool cut = (i < shape.io && j >= shape.firstSlow()) || (j < shape.io && i >= shape.firstSlow());
        sum += cut ? 0 : weights[i * nodes + j] * before[j];
      }
      u[i] = (1 - 1 / tau) * u[i] + sum / tau;
      x[i] = exactSigmoid(u[i]);
      if (i >= shape.io) continue;
      if (outputs != nullptr) outputs->push_back(x[i]);
      error += (x[i] - data[at + i]) * (x[i] - data[at + i]) / 2;
      x[i] = shape.beta * x[i] + (1 - shape.beta) * data[at + i];
    }
  }
  return error;
}

struct Problem {
  Problem(MtrnnShape shape, int count) : shape(shape) {
    Random random(5);
    for (int i = 0; i < count; i++)
      data.push_back(randomValues(random, static_cast<size_t>(1 + i * 5 % 9) * shape.io, 0.1F, 0.9F));
    weights = randomValues(random, static_cast<size_t>(shape.nodes()) * shape.nodes());
    slow = randomValues(random, static_cast<size_t>(count) * shape.slow);
  }

  MtrnnLearner learner(MtrnnLearning settings) const {
    return {shape, Examples(data.begin(), data.end()), weights.data(), slow.data(), settings};
  }

  MtrnnShape shape;
  std::vector<Values> data;
  Values weights, slow;
};

Values weightsOf(const MtrnnShape& shape, ConstFloats padded) {
  Values copied(padded.begin(), padded.end()), weights(static_cast<size_t>(shape.nodes()) * shape.nodes());
  MtrnnWeights{copied, {}}.save(shape, weights.data());
  return weights;
}

}  // namespace

TEST_CASE("BPTT matches numerical gradients for sequences of different lengths") {
  for (const float beta : {0.0F, 0.9F, 1.0F}) {
    // 17 IO nodes span several vectors, and 14 sequences need two groups.
    for (const Problem& problem : {Problem({3, 5, 2, 2, 5, 20, beta}, 14), Problem({17, 3, 1, 2, 5, 10000, beta}, 3)}) {
      Exact weights(problem.weights.begin(), problem.weights.end()), slow(problem.slow.begin(), problem.slow.end());
      const auto error = [&] {
        double sum = 0;
        for (size_t i = 0; i < problem.data.size(); i++)
          sum += referenceError(problem.shape, weights, problem.data[i], &slow[i * problem.shape.slow]);
        return sum;
      };
      MtrnnLearner learner = problem.learner({true, 1, 1, 1});
      CHECK(learner.evaluate() == doctest::Approx(error()).epsilon(1e-5));
      CHECK(worstError(weightsOf(problem.shape, learner.weightGradient()), numericalGradient(weights, error), 0) <
            1e-5);
      CHECK(worstError(learner.slowGradient(), numericalGradient(slow, error), 0) < 1e-4);
    }
  }
}

TEST_CASE("plain descent is equation 8, and recognition leaves the weights alone") {
  const Problem problem({3, 5, 2, 2, 5, 20, 0.9F}, 4);
  MtrnnLearner learner = problem.learner({false, 0.1F, 0.1F, 1}), recogniser = problem.learner({true, 0, 0.1F, 1});
  const Values before = weightsOf(problem.shape, learner.weights().forward);
  learner.learn(1);
  const Values gradient = weightsOf(problem.shape, learner.weightGradient());
  Exact expected;
  for (size_t i = 0; i < before.size(); i++) expected.push_back(before[i] - 0.1 * gradient[i]);
  CHECK(worstError(weightsOf(problem.shape, learner.weights().forward), expected) < 1e-6);

  const double first = recogniser.learn(1);
  CHECK(recogniser.learn(50) < first);
  CHECK(weightsOf(problem.shape, recogniser.weights().forward) == before);
}

TEST_CASE("MTRNN training gives the same weights on any number of threads, and allocates nothing on one") {
  const Problem problem({3, 5, 2, 2, 5, 20, 0.9F}, 40);
  MtrnnLearner one = problem.learner({true, 0.01F, 0.01F, 1}), three = problem.learner({true, 0.01F, 0.01F, 3});
  const long before = allocations();
  one.learn(20);
  CHECK(allocations() == before);
  three.learn(20);
  CHECK(weightsOf(problem.shape, one.weights().forward) == weightsOf(problem.shape, three.weights().forward));
}

TEST_CASE("Gauss-Newton recognition finds the Cs that generated a sequence") {
  const Problem problem({4, 8, 3, 2, 5, 10000, 1}, 1);
  const Exact weights(problem.weights.begin(), problem.weights.end()), truth{0.8, -0.6, 0.3};
  Exact generated(4, 0.5);
  referenceError(problem.shape, weights, Values(size_t{4} * 40, 0.5F), truth.data(), &generated);
  Values slow(3);
  CHECK(recognise(problem.shape, problem.weights.data(), Values(generated.begin(), generated.end()), 30, slow) < 1e-6);
  CHECK(worstError(slow, truth) < 0.05);
}

TEST_CASE("a job over the memory budget is refused by name and takes nothing") {
  const Problem problem({12, 40, 5, 2, 5, 10000, 0.9F}, 20);
  const MemoryUse before = memoryUse();
  setMemoryBudget(before.used + 10000);
  CHECK_THROWS_WITH_AS(problem.learner({true, 1, 1, 1}), doctest::Contains("MTRNN training needs"), Error);
  CHECK(memoryUse().used == before.used);
  setMemoryBudget(before.budget);
}

TEST_CASE("checking a short sequence against a small MTRNN allocates nothing") {
  Random random(19);
  const MtrnnShape shape{5, 23, 4, 1, 1.5F, 40, 1};
  const Values weights = randomValues(random, size_t{32} * 32), starts = randomValues(random, size_t{5} * 4);
  const Values sequence = randomValues(random, size_t{30} * 5, 0, 1);
  const long before = allocations();
  const uint64_t used = memoryUse().used;
  MtrnnReplay replay(shape, weights.data(), sequence, 5);
  CHECK(replay.run(starts.data())[4] > 0);
  CHECK((allocations() == before && memoryUse().used == used));
}
