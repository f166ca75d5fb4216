#include "encoder/distillation.h"

#include <numeric>

#include "convnet/packing.h"
#include "core/error.h"

namespace pinna {

Distillation::Distillation(Network network, const DistillationSettings& settings)
    : network_(std::move(network)), settings_(settings), workers_(Shards::kCount, {Pass(network_), {}, {}, {}}) {
  requireStreaming(network_);
  require(std::accumulate(settings.heads.begin(), settings.heads.end(), 0) == network_.output().maps,
          "the heads must share out the network's outputs");
  memory_ = Workspace("encoder training", [&](Plan& plan) {
    for (Worker& worker : workers_) {
      worker.pass.plan(plan);
      worker.maps = plan.take(network_.input().size());
      worker.gradients = plan.take(network_.output().size());
      worker.losses = plan.take(settings.heads.size());
    }
    shards_.plan(plan, network_);
    muon_.plan(plan, network_);
    exact_ = plan.take(network_.parameters().size);
  });
}

void Distillation::compare(ConstFloats outputs, ConstFloats targets, ConstFloats weights, float scale,
                           Worker& worker) const {
  const size_t heads = settings_.heads.size();
  for (size_t part = 0, at = 0; part < weights.size; part++) {
    const size_t head = part % heads, size = settings_.heads[head];
    const float weight = scale * weights[part];
    const Floats gradients = worker.gradients.slice(at, size);
    const float *output = outputs.data + at, *target = targets.data + at;
    float loss = 0;
    if (head + 1 < heads) {
      for (size_t i = 0; i < size; i++) gradients[i] = output[i] - target[i];
      loss = kernels().dot(gradients.data, gradients.data, size);
      for (float& derivative : gradients) derivative *= 2 * weight;
    } else {
      kernels().sigmoid(gradients.data, output, size);
      for (size_t i = 0; i < size; i++) {
        loss += std::max(output[i], 0.0F) - output[i] * target[i] + std::log1p(std::exp(-std::abs(output[i])));
        gradients[i] = weight * (gradients[i] - target[i]);
      }
    }
    worker.losses[head] += weight * loss;
    at += size;
  }
}

std::vector<float> Distillation::evaluate(const Examples& batch, bool rounded) {
  const size_t hops = network_.output().frames, scenes = batch.size() / 3;
  const std::array<size_t, 3> sizes{hops * kHopFrames * kBands, network_.output().size(),
                                    hops * settings_.heads.size()};
  require(scenes > 0 && batch.size() % 3 == 0, "a batch needs three arrays for each scene");
  for (size_t i = 0; i < batch.size(); i++) require(batch[i].size == sizes.at(i % 3), "a scene has the wrong size");
  if (rounded) {
    copy(network_.parameters(), exact_.data);
    roundWeights(network_);
  }
  for (Worker& worker : workers_) {
    worker.losses.fill(0);
    worker.pass.setRounding(rounded);
  }
  const auto learn = [&](size_t scene, int shard, ConstFloats transposed, Backward& backward) {
    Worker& worker = workers_[shard];
    Normaliser().process(batch[3 * scene], worker.maps.data);
    worker.pass.restart();
    compare(worker.pass.forward(worker.maps), batch[3 * scene + 1], batch[3 * scene + 2],
            1 / static_cast<float>(scenes * hops), worker);
    worker.pass.backward(worker.gradients, transposed, backward);
  };
  shards_.sum(network_, settings_.threads, static_cast<int>(scenes), learn);
  if (rounded) copy(exact_, network_.parameters().data);
  std::vector<float> losses(settings_.heads.size());
  for (const Worker& worker : workers_) kernels().addScaled(losses.data(), worker.losses.data, 1, losses.size());
  if (!allFinite(losses)) throw Error("diverged", "encoder training diverged: lower the rate");
  return losses;
}

void Distillation::update(float rate) {
  muon_.update(network_, gradient(), steps_++, rate, settings_.weightDecay, settings_.threads);
}

std::vector<Floats> Distillation::state() const {
  std::vector<Floats> parts = muon_.state();
  parts.push_back(network_.parameters());
  return parts;
}

}  // namespace pinna
