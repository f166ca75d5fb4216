#include "mtrnn/learner.h"

#include <numeric>

#include "core/error.h"
#include "core/threads.h"

namespace pinna {

MtrnnLearner::MtrnnLearner(const MtrnnShape& shape, const Examples& sequences, const float* weights,
                           const float* initialSlow, const MtrnnLearning& settings)
    : shape_(shape),
      settings_(settings),
      groups_(SequenceGroup::of(shape, sequences)),
      unrolls_(std::min<size_t>(settings.threads, groups_.size())) {
  const uint64_t weightCount = static_cast<uint64_t>(shape.width()) * shape.width();
  int mostRows = 0;
  for (const SequenceGroup& group : groups_) mostRows = std::max(mostRows, group.rows());
  memory_ = Workspace("MTRNN training", [&](Plan& plan) {
    for (SequenceGroup& group : groups_) group.plan(plan, shape);
    for (Unroll& unroll : unrolls_) unroll.plan(plan, shape, mostRows);
    weights_.plan(plan, shape);
    weightGradients_ = plan.take(groups_.size(), weightCount);
    weightAdam_.plan(plan, weightCount);
    slow_ = plan.take(sequences.size(), shape.slow);
    slowGradient_ = plan.take(sequences.size(), shape.slow);
    slowAdam_.plan(plan, sequences.size() * shape.slow);
    errors_ = plan.take(sequences.size());
  });
  for (const SequenceGroup& group : groups_) {
    for (int member = 0; member < group.count; member++) group.pack(shape, member, sequences[group.members.at(member)]);
  }
  weights_.load(shape, weights);
  std::copy_n(initialSlow, slow_.size, slow_.data);
}

double MtrnnLearner::evaluate() {
  const int threads = static_cast<int>(unrolls_.size());
  const size_t size = weights_.forward.size;
  parallelFor(threads, threads, [this](int thread) {
    for (size_t group = thread; group < groups_.size(); group += unrolls_.size()) {
      float* gradient = settings_.weightRate > 0 ? weightGradients_.row(group, weights_.forward.size) : nullptr;
      unrolls_[thread].forward(weights_, groups_[group], slow_.data, errors_.data);
      unrolls_[thread].backward(weights_, groups_[group], slowGradient_.data, gradient);
    }
  });
  for (size_t group = 1; group < groups_.size(); group++) {
    kernels().addScaled(weightGradients_.data, weightGradients_.row(group, size), 1, size);
  }
  return std::accumulate(errors_.begin(), errors_.end(), 0.0);
}

void MtrnnLearner::descend(Adam& adam, Floats values, ConstFloats gradient, float rate) const {
  if (settings_.adam) return adam.update(values.data, gradient.data, rate);
  kernels().addScaled(values.data, gradient.data, -rate, values.size);
}

double MtrnnLearner::learn(int epochs) {
  double error = 0;
  for (int epoch = 0; epoch < epochs; epoch++) {
    error = evaluate();
    descend(slowAdam_, slow_, slowGradient_, settings_.slowRate);
    if (settings_.weightRate == 0) continue;
    descend(weightAdam_, weights_.forward, weightGradient(), settings_.weightRate);
    weights_.mirror(shape_);
  }
  if (!std::isfinite(error) || !allFinite(weights_.forward) || !allFinite(slow_)) {
    throw Error("diverged", "MTRNN training diverged: lower the rate");
  }
  return error;
}

}  // namespace pinna
