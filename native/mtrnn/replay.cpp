#include "mtrnn/replay.h"

#include "core/error.h"
#include "kernels/matrix.h"
#include "metric/cholesky.h"

namespace pinna {

MtrnnReplay::MtrnnReplay(const MtrnnShape& shape, const float* weights, ConstFloats sequence, int starts) {
  require(starts <= SequenceGroup::kMost, "at most 12 initial Cs can run side by side");
  requireSequence(shape, sequence);
  for (int start = 0; start < starts; start++) group_.add(start, static_cast<int>(sequence.size / shape.io));
  const auto layout = [&](Plan& plan) {
    group_.plan(plan, shape);
    weights_.plan(plan, shape);
    unroll_.plan(plan, shape, group_.rows());
    errors_ = plan.take(starts);
  };
  memory_ = Workspace("the MTRNN", std::ref(layout), {spare_.data(), spare_.size()});
  for (int start = 0; start < starts; start++) group_.pack(shape, start, sequence);
  weights_.load(shape, weights);
}

ConstFloats MtrnnReplay::run(const float* initialSlow) {
  unroll_.forward(weights_, group_, initialSlow, errors_.data);
  return errors_;
}

float recognise(const MtrnnShape& shape, const float* weights, ConstFloats sequence, int iterations, Floats slow) {
  constexpr float kNudge = 0.02F, kLongestStep = 1.5F;
  const Kernels& k = kernels();
  const int n = shape.slow;
  require(n < SequenceGroup::kMost, "Gauss-Newton recognition takes at most 11 Cs nodes: use gradient steps");
  MtrnnReplay replay(shape, weights, sequence, n + 1);
  Floats starts, columns, normal, damped, gradient, step;
  const Workspace memory("MTRNN recognition", [&](Plan& plan) {
    starts = plan.take(n + 1, n);
    columns = plan.take(n + 1, sequence.size);  // the Jacobian's, times kNudge, then the residual
    normal = plan.take(n, n);
    damped = plan.take(n, n);
    gradient = plan.take(n);
    step = plan.take(n);
  });
  const auto linearise = [&] {
    for (int t = 0; t < replay.steps(); t++) {
      const float* base = replay.output(n, t);
      for (int i = 0; i <= n; i++) {
        const float* other = i < n ? replay.output(i, t) : sequence.row(t, shape.io);
        float* column = columns.row(i, sequence.size) + static_cast<size_t>(t) * shape.io;
        for (int node = 0; node < shape.io; node++) column[node] = other[node] - base[node];
      }
    }
    const auto inner = [&](int i, int j) {
      return k.dot(columns.row(i, sequence.size), columns.row(j, sequence.size), sequence.size);
    };
    for (int i = 0; i < n; i++) {
      gradient[i] = inner(i, n) / kNudge;
      for (int j = 0; j <= i; j++) normal.row(i, n)[j] = normal.row(j, n)[i] = inner(i, j) / (kNudge * kNudge);
    }
  };

  float best = INFINITY, damping = 0.3F;
  for (int iteration = 0; iteration < iterations; iteration++) {
    for (int row = 0; row <= n; row++) {
      for (int i = 0; i < n; i++) starts.row(row, n)[i] = slow[i] + step[i] + (i == row ? kNudge : 0);
    }
    const float error = replay.run(starts.data)[n];
    const bool settled = std::abs(best - error) < 4e-3F * error;
    if (error < best) {
      best = error;
      damping /= 4;
      std::copy_n(starts.row(n, n), n, slow.data);
      linearise();
    } else {
      damping *= 10;
    }
    if (settled) break;
    copy(normal, damped.data);
    copy(gradient, step.data);
    for (int i = 0; i < n; i++) damped.row(i, n)[i] += damping * best + 1e-6F;
    factorise(damped.data, n);
    solve(damped.data, n, step.data, 1);
    const float length = std::sqrt(k.dot(step.data, step.data, n));
    for (float& value : step) value *= std::min(1.0F, kLongestStep / length);
  }
  return best;
}

}  // namespace pinna
