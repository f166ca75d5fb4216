#include "encoder/scorer.h"

#include "core/error.h"
#include "kernels/matrix.h"
#include "metric/neighbours.h"

namespace pinna {
namespace {

constexpr float kInactive = 0.1F;
constexpr float kSure = 7;  // a higher logit says no more

float chanceOf(float logit) { return 1 / (1 + std::exp(-logit)); }

/// Writes `from` at length 1, and returns the length that it had.
float normalise(ConstFloats from, Floats to) {
  const float length = std::sqrt(kernels().dot(from.data, from.data, from.size) + 1e-20F);
  for (size_t i = 0; i < from.size; i++) to[i] = from[i] * (1 / length);
  return length;
}

}  // namespace

Scorer::Scorer(const Head& head, const Network& bank) : head_(head), bank_(bank) {
  require(bank.input().size() == static_cast<size_t>(head.size) && bank.output().maps >= head.neighbours,
          "the bank does not fit the head");
  Floats whitening, prototypes;
  memory_ = Workspace("scoring", [&](Plan& plan) {
    bank_.plan(plan);
    whitening = plan.take(head.whitening.size);
    prototypes = plan.take(head.prototypes.size);
    pool_ = plan.take(head.size);
    whitened_ = plan.take(head.size);
    nearness_ = plan.take(bank.output().size());
  });
  copy(head.whitening, whitening.data);
  copy(head.prototypes, prototypes.data);
  head_.whitening = whitening;
  head_.prototypes = prototypes;
}

void Scorer::push(const float* outputs, float* scores) {
  const float activity = chanceOf(outputs[head_.activity]), onset = chanceOf(outputs[head_.onset]);
  const float weight = head_.behind ? 1 - (1 - kInactive) * activity : activity * activity;
  // The background's pool waits while a sound covers it. An onset lasts for two hops, so only its rise empties the
  // other.
  const float kept = head_.behind ? 1 - (1 - head_.kept) * weight : head_.kept * (1 - std::max(0.0F, onset - onset_));
  onset_ = onset;
  weight_ = kept * weight_ + weight;
  activity_ = kept * activity_ + weight * (head_.behind ? 0 : std::min(outputs[head_.activity], kSure));
  for (int i = 0; i < head_.size; i++) pool_[i] = kept * pool_[i] + weight * outputs[head_.first + i];
  scores[0] = activity_ / (weight_ + 1e-9F);
  const Floats direction(scores + kCosines + count(), head_.size);
  if (!((head_.behind || activity >= kInactive) && std::isfinite(normalise(pool_, direction)))) return;
  copy(bank_.forward(direction), nearness_.data);
  scores[1] = static_cast<float>(meanOfLargest(nearness_, head_.neighbours));
  multiply({direction.data, 1, head_.size}, head_.whitening.data, head_.size, whitened_.data);
  normalise(whitened_, whitened_);
  multiply({whitened_.data, 1, head_.size}, head_.prototypes.data, count(), scores + kCosines);
}

}  // namespace pinna
