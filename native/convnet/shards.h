#pragma once

#include <array>

#include "convnet/pass.h"
#include "core/threads.h"
#include "kernels/kernels.h"

namespace pinna {

/// A batch's gradient, summed in fixed shards so that it does not depend on the number of threads.
class Shards {
 public:
  static constexpr int kCount = 4;

  void plan(Plan& plan, const Network& network) {
    for (Backward& shard : shards_) shard.plan(plan, network);
    transposed_ = plan.take(network.parameters().size);
  }

  /// Calls `work(example, shard, transposed weights, backward)` for examples 0 to `count` - 1.
  template <class Work>
  void sum(const Network& network, int threads, int count, Work work) {
    network.transposeWeights(transposed_);
    const auto run = [&](int shard) {
      shards_[shard].gradient.fill(0);
      for (int example = shard; example < count; example += kCount) work(example, shard, transposed_, shards_[shard]);
    };
    parallelFor(threads, kCount, std::ref(run));
    const Floats total = shards_[0].gradient;
    for (int shard = 1; shard < kCount; shard++)
      kernels().addScaled(total.data, shards_[shard].gradient.data, 1, total.size);
  }

  ConstFloats gradient() const { return shards_[0].gradient; }

 private:
  std::array<Backward, kCount> shards_;
  Floats transposed_;
};

}  // namespace pinna
