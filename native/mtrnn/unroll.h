// The multiple timescale recurrent network of Zhang et al., run forward and backward through time.
// Nodes are ordered IO, Cf, Cs. A sequence is [steps × io] with values in (0, 1).
#pragma once

#include <array>

#include "core/examples.h"
#include "kernels/kernels.h"

namespace pinna {

struct MtrnnShape {
  int io, fast, slow;
  float ioTau, fastTau, slowTau;
  float beta;  // the share of an IO node's next input that is its own output; 1 is closed loop

  int nodes() const { return io + fast + slow; }
  int firstSlow() const { return io + fast; }
  /// There are no weights between IO and Cs.
  bool connects(int i, int j) const { return std::min(i, j) >= io || std::max(i, j) < firstSlow(); }
  // Rows are padded to whole vectors.
  int width() const { return roundUp(nodes(), kernels().lanes); }
  int ioWidth() const { return roundUp(io, kernels().lanes); }
};

/// w_ij, the weight from node j to node i, laid out for both directions.
struct MtrnnWeights {
  Floats forward;   // [j × i], both padded to the width
  Floats backward;  // [i × j]

  void plan(Plan& plan, const MtrnnShape& shape);
  /// From and to [i × j].
  void load(const MtrnnShape& shape, const float* weights) const;
  void save(const MtrnnShape& shape, float* weights) const;
  /// Brings `backward` up to date with `forward`.
  void mirror(const MtrnnShape& shape) const;
};

/// Throws unless it is a sequence for this shape.
void requireSequence(const MtrnnShape& shape, ConstFloats sequence);

/// Sequences that run side by side. Step t holds one row for each sequence that is still going, longest first.
class SequenceGroup {
 public:
  static constexpr int kMost = 12;

  /// Groups all sequences by length.
  static std::vector<SequenceGroup> of(const MtrnnShape& shape, const Examples& sequences);
  /// No member may be longer than the one before.
  void add(int index, int length);
  void plan(Plan& plan, const MtrnnShape& shape);
  /// Copies a member's sequence in.
  void pack(const MtrnnShape& shape, int member, ConstFloats sequence) const;

  int count = 0;
  std::array<int, kMost> members{};  // indices of the sequences
  std::array<int, kMost> lengths{};
  Span<int> starts;  // [steps + 1] the first row of each step
  Floats targets;    // [rows × ioWidth]

  int steps() const { return lengths[0]; }
  int rows() const;
  int rowsAt(int step) const { return step < steps() ? starts[step + 1] - starts[step] : 0; }
};

/// The buffers and the forward and backward passes of BPTT for one group.
class Unroll {
 public:
  void plan(Plan& plan, const MtrnnShape& shape, int rows);

  /// Starts each sequence from its first step and its row of `initialSlow` [sequences × slow].
  /// Writes its error E (equation 5) to `errors` [sequences].
  void forward(const MtrnnWeights& weights, const SequenceGroup& group, const float* initialSlow, float* errors);
  /// Every node's output for one member at one step. `backward` overwrites them.
  const float* output(const SequenceGroup& group, int member, int step) const;
  /// BPTT of the last `forward`. Writes ∂E/∂(initial Cs) to its rows of `slowGradient`, and ∂E/∂w to
  /// `weightGradient`, laid out as MtrnnWeights::forward, unless that is null.
  void backward(const MtrnnWeights& weights, const SequenceGroup& group, float* slowGradient, float* weightGradient);

 private:
  void start(const SequenceGroup& group, const float* initialSlow);
  MtrnnStep stepOf(const SequenceGroup& group, int step) const;

  MtrnnShape shape_{};
  int width_ = 0, ioWidth_ = 0;
  Floats rate_, isIo_, state_, drive_, squares_;
  Floats inputs_, outputs_;  // a row of step t holds x(t - 1) and y(t)
};

}  // namespace pinna
