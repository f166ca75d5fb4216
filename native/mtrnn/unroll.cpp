#include "mtrnn/unroll.h"

#include <numeric>

#include "core/error.h"
#include "kernels/matrix.h"

namespace pinna {

void MtrnnWeights::plan(Plan& plan, const MtrnnShape& shape) {
  forward = plan.take(shape.width(), shape.width());
  backward = plan.take(shape.width(), shape.width());
}

void MtrnnWeights::load(const MtrnnShape& shape, const float* weights) const {
  for (int i = 0, nodes = shape.nodes(), width = shape.width(); i < nodes; i++) {
    for (int j = 0; j < nodes; j++, weights++) {
      forward.row(j, width)[i] = backward.row(i, width)[j] = shape.connects(i, j) ? *weights : 0;
    }
  }
}

void MtrnnWeights::save(const MtrnnShape& shape, float* weights) const {
  transpose(Matrix{forward.data, shape.nodes(), shape.nodes(), shape.width()}, weights);
}

void MtrnnWeights::mirror(const MtrnnShape& shape) const {
  transpose({forward.data, shape.width(), shape.width()}, backward.data);
}

void requireSequence(const MtrnnShape& shape, ConstFloats sequence) {
  require(sequence.size > 0 && sequence.size % shape.io == 0, "a sequence must be whole steps of the IO nodes");
  require(sequence.size / shape.io <= 100000, "a sequence may have at most 100,000 steps");
  require(std::all_of(sequence.begin(), sequence.end(), [](float value) { return value >= 0 && value <= 1; }),
          "a sequence's values must lie between 0 and 1");
}

std::vector<SequenceGroup> SequenceGroup::of(const MtrnnShape& shape, const Examples& sequences) {
  require(!sequences.empty(), "the MTRNN needs at least one sequence");
  std::vector<int> order(sequences.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return sequences[a].size > sequences[b].size; });
  // The groups do not depend on the number of threads, but two or four threads can share them evenly.
  const int fewest = divideUp(static_cast<int>(order.size()), kMost);
  std::vector<SequenceGroup> groups(fewest > 2 ? roundUp(fewest, 4) : fewest);
  for (size_t place = 0; place < order.size(); place++) {
    const ConstFloats sequence = sequences[order[place]];
    requireSequence(shape, sequence);
    groups[uint64_t{place} * groups.size() / order.size()].add(order[place],
                                                               static_cast<int>(sequence.size / shape.io));
  }
  return groups;
}

void SequenceGroup::add(int index, int length) {
  members.at(count) = index;
  lengths.at(count++) = length;
}

int SequenceGroup::rows() const { return std::accumulate(lengths.begin(), lengths.end(), 0); }

void SequenceGroup::plan(Plan& plan, const MtrnnShape& shape) {
  targets = plan.take(rows(), shape.ioWidth());
  starts = plan.take<int>(steps() + 1);
  for (int step = 0, going = count; step < steps() && starts.data != nullptr; step++) {
    while (lengths.at(going - 1) <= step) going--;
    starts[step + 1] = starts[step] + going;
  }
}

void SequenceGroup::pack(const MtrnnShape& shape, int member, ConstFloats sequence) const {
  const int ioWidth = shape.ioWidth();
  for (int step = 0; step < lengths.at(member); step++)
    copy({sequence.row(step, shape.io), static_cast<size_t>(shape.io)}, targets.row(starts[step] + member, ioWidth));
}

void Unroll::plan(Plan& plan, const MtrnnShape& shape, int rows) {
  shape_ = shape;
  width_ = shape.width();
  ioWidth_ = shape.ioWidth();
  rate_ = plan.take(width_);
  isIo_ = plan.take(ioWidth_);
  state_ = plan.take(SequenceGroup::kMost, width_);
  drive_ = plan.take(SequenceGroup::kMost, width_);
  squares_ = plan.take(SequenceGroup::kMost, ioWidth_);
  inputs_ = plan.take(rows + SequenceGroup::kMost, width_);  // a sequence's last step writes an input that none reads
  outputs_ = plan.take(rows, width_);
}

MtrnnStep Unroll::stepOf(const SequenceGroup& group, int step) const {
  const int row = group.starts[step];
  return {group.rowsAt(step),
          width_,
          ioWidth_,
          rate_.data,
          isIo_.data,
          1 - shape_.beta,
          group.targets.row(row, ioWidth_),
          drive_.data,
          state_.data,
          outputs_.row(row, width_)};
}

// At step 0 the IO nodes show the first frame, Cf is neutral and Cs holds the sequence's own values.
void Unroll::start(const SequenceGroup& group, const float* initialSlow) {
  std::fill_n(isIo_.data, shape_.io, 1.0F);
  for (int node = 0; node < shape_.nodes(); node++) {
    rate_[node] = 1 / (node < shape_.io ? shape_.ioTau : node < shape_.firstSlow() ? shape_.fastTau : shape_.slowTau);
  }
  state_.fill(0);
  squares_.fill(0);
  for (int member = 0; member < group.count; member++) {
    float* u = state_.row(member, width_);
    for (int node = 0; node < shape_.io; node++) {
      const float first = std::clamp(group.targets.row(member, ioWidth_)[node], 1e-4F, 1 - 1e-4F);
      u[node] = std::log(first / (1 - first));
    }
    std::copy_n(initialSlow + static_cast<size_t>(group.members[member]) * shape_.slow, shape_.slow,
                u + shape_.firstSlow());
  }
  const Floats first = outputs_.slice(0, static_cast<size_t>(group.count) * width_);
  kernels().sigmoid(first.data, state_.data, first.size);
  copy(first, inputs_.row(group.starts[1], width_));
}

void Unroll::forward(const MtrnnWeights& weights, const SequenceGroup& group, const float* initialSlow, float* errors) {
  const Kernels& k = kernels();
  start(group, initialSlow);
  for (int step = 1; step < group.steps(); step++) {
    const Matrix inputs{inputs_.row(group.starts[step], width_), group.rowsAt(step), shape_.nodes(), width_};
    k.multiply(product(inputs, weights.forward.data, width_, drive_.data));
    k.mtrnnForward(stepOf(group, step), inputs_.row(group.starts[step + 1], width_), squares_.data);
  }
  for (int member = 0; member < group.count; member++) {
    errors[group.members[member]] = k.dot(squares_.row(member, ioWidth_), isIo_.data, ioWidth_) / 2;
  }
}

const float* Unroll::output(const SequenceGroup& group, int member, int step) const {
  return outputs_.row(group.starts[step] + member, width_);
}

void Unroll::backward(const MtrnnWeights& weights, const SequenceGroup& group, float* slowGradient,
                      float* weightGradient) {
  const Kernels& k = kernels();
  state_.fill(0);
  drive_.fill(0);  // a sequence's rows stay zero until the pass comes back to its last step
  for (int step = group.steps() - 1; step >= 0; step--) {
    if (group.rowsAt(step + 1) > 0) {
      const Matrix later{outputs_.row(group.starts[step + 1], width_), group.rowsAt(step + 1), shape_.nodes(), width_};
      k.multiply(product(later, weights.backward.data, width_, drive_.data));
    }
    k.mtrnnBackward(stepOf(group, step));
  }
  for (int member = 0; member < group.count; member++) {
    std::copy_n(state_.row(member, width_) + shape_.firstSlow(), shape_.slow,
                slowGradient + static_cast<size_t>(group.members[member]) * shape_.slow);
  }
  if (weightGradient == nullptr) return;

  // Equation 6, over every step and sequence in one product.
  const int first = group.starts[1];
  const Matrix inputs{inputs_.row(first, width_), group.rows() - first, shape_.nodes(), width_};
  multiply(inputs.transposed(), outputs_.row(first, width_), width_, weightGradient);
  for (ptrdiff_t io = 0; io < shape_.io; io++) {
    for (ptrdiff_t slow = shape_.firstSlow(); slow < shape_.nodes(); slow++) {
      weightGradient[io * width_ + slow] = weightGradient[slow * width_ + io] = 0;
    }
  }
}

}  // namespace pinna
