#include "encoder/scorer.h"

#include <array>

#include "core/error.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

constexpr float kInactive = 0.1F;
constexpr float kMostLogit = 7;  // activity logits are capped at this

float chanceOf(float logit) { return 1 / (1 + std::exp(-logit)); }
float foregroundWeight(float activity) { return activity * activity; }

/// Writes `from` at length 1, and returns the length that it had.
float normalise(ConstFloats from, float* to) {
  const float length = std::sqrt(kernels().dot(from.data, from.data, from.size) + 1e-20F), scale = 1 / length;
  for (size_t i = 0; i < from.size; i++) to[i] = from[i] * scale;
  return length;
}

}  // namespace

float poolForeground(const Embedding& embedding, ConstFloats outputs, size_t width, float* direction) {
  constexpr float kLeastWeight = 1e-4F;  // a clip without any activity still has a direction
  const Floats sum(direction, embedding.size);
  sum.fill(0);
  float total = 0, activity = 0;
  for (const float* row = outputs.data; row != outputs.end(); row += width) {
    const float weight = foregroundWeight(chanceOf(row[embedding.activity])) + kLeastWeight;
    kernels().addScaled(direction, row + embedding.first, weight, sum.size);
    total += weight;
    activity += weight * std::min(row[embedding.activity], kMostLogit);
  }
  normalise(sum, direction);
  return activity / total;
}

Scorer::Scorer(const Head& head, std::shared_ptr<const Network> bank)
    : head_(head),
      count_(static_cast<int>(head.prototypes.size / head.embedding.size)),
      paddedCount_(roundUp(count_, kernels().lanes)),
      bank_(std::move(bank)),
      bankPass_(*bank_) {
  const int size = head.embedding.size;
  const Shape in = bank_->input(), out = bank_->output();
  require(in.frames == kBlockHops && in.bands == 1 && in.maps == size && out.cells() == kBlockHops &&
              out.maps >= head.neighbours && bank_->layers().size() == 1 && bank_->layers()[0].reach() == 1,
          "the bank does not fit the head");
  Floats whitening, prototypes;
  memory_ = Workspace("scoring", [&](Plan& plan) {
    bankPass_.plan(plan);
    whitening = plan.take(head.whitening.size);
    prototypes = plan.take(size, paddedCount_);
    pool_ = plan.take(size);
    directions_ = plan.take(kBlockHops, size);
    whitened_ = plan.take(kBlockHops, size);
    cosines_ = plan.take(kBlockHops, paddedCount_);
  });
  copy(head.whitening, whitening.data);
  for (int i = 0; i < size; i++) std::copy_n(head.prototypes.row(i, count_), count_, prototypes.row(i, paddedCount_));
  head_.whitening = whitening;
  head_.prototypes = prototypes;
}

bool Scorer::pool(const float* outputs) {
  const Embedding& at = head_.embedding;
  const float activity = chanceOf(outputs[at.activity]), onset = chanceOf(outputs[at.onset]);
  const float weight = head_.behind ? 1 - (1 - kInactive) * activity : foregroundWeight(activity);
  // The background's average is held while a foreground sound is active. The foreground's is reset by a rise in the
  // onset probability, and not by its level, as an onset lasts for two hops.
  const float kept = head_.behind ? 1 - (1 - head_.kept) * weight : head_.kept * (1 - std::max(0.0F, onset - onset_));
  onset_ = onset;
  weight_ = kept * weight_ + weight;
  activity_ = kept * activity_ + weight * (head_.behind ? 0 : std::min(outputs[at.activity], kMostLogit));
  for (int i = 0; i < at.size; i++) pool_[i] = kept * pool_[i] + weight * outputs[at.first + i];
  return head_.behind || activity >= kInactive;
}

void Scorer::push(const float* outputs, size_t hops, size_t stride, Room& room, float* scores) {
  const int size = head_.embedding.size;
  std::array<float*, kBlockHops> compared{};
  int rows = 0;
  for (size_t hop = 0; hop < hops; hop++, outputs += stride, scores += stride) {
    std::fill_n(scores, width(), 0.0F);
    if (pool(outputs) && std::isfinite(normalise(pool_, directions_.row(rows, size)))) compared.at(rows++) = scores;
    scores[kScoreActivity] = activity_ / (weight_ + 1e-9F);
  }
  if (rows == 0) return;

  // The hops go through each matrix together, so that it is read from memory once.
  const ConstFloats bankCosines = bankPass_.forward(directions_.slice(0, static_cast<size_t>(rows) * size));
  const size_t entries = bankCosines.size / rows;
  multiply({directions_.data, rows, size}, head_.whitening.data, size, whitened_.data);
  for (int row = 0; row < rows; row++) normalise({whitened_.row(row, size), pool_.size}, whitened_.row(row, size));
  multiply({whitened_.data, rows, size}, head_.prototypes.data, paddedCount_, cosines_.data);
  for (int row = 0; row < rows; row++) {
    float* const to = compared.at(row);
    to[kScoreBankCosine] = kernels().meanOfLargest(bankCosines.row(row, entries), entries, head_.neighbours);
    if (!head_.behind) to[kScoreFamiliarity] = room.familiarity(directions_.row(row, size));
    std::copy_n(cosines_.row(row, paddedCount_), count_, to + kScoreCosines);
  }
}

}  // namespace pinna
