#include "convnet/contrastive.h"

#include "core/error.h"
#include "core/threads.h"
#include "kernels/matrix.h"

namespace pinna {
namespace {

std::vector<LayerSpec> headLayers(const ContrastiveSettings& settings) {
  LayerSpec hidden{LayerSpec::kConvolution, settings.headWidth};
  hidden.rectify = true;
  return {hidden, {LayerSpec::kConvolution, settings.headOutputs}};
}

}  // namespace

ContrastiveTrainer::ContrastiveTrainer(Network& encoder, const ContrastiveSettings& settings, Random& random)
    : encoder_(encoder),
      settings_(settings),
      count_(2 * settings.pairs),
      width_(static_cast<int>(encoder.output().size())),
      head_({count_, 1, width_}, headLayers(settings)),
      passes_(count_, Pass(encoder)),
      headPass_(head_) {
  require(encoder.output().frames == 1, "an encoder must sum up its frames");
  memory_ = Workspace("encoder training", [&](Plan& plan) {
    for (Pass& pass : passes_) pass.plan(plan);
    shards_.plan(plan, encoder);
    headPass_.plan(plan);
    headBackward_.plan(plan, head_);
    encoderAdam_.plan(plan, encoder.parameters().size);
    headAdam_.plan(plan, head_.parameters().size);
    headTransposed_ = plan.take(head_.parameters().size);
    codes_ = plan.take(count_, width_);
    codeGradients_ = plan.take(count_, width_);
    scales_ = plan.take(width_);
    directions_ = plan.take(count_, settings.headOutputs);
    directionsTransposed_ = plan.take(settings.headOutputs, count_);
    outputGradients_ = plan.take(count_, settings.headOutputs);
    norms_ = plan.take(count_);
    similarities_ = plan.take(count_, count_);
  });
  head_.randomise(random);
}

// Each output gets zero mean and unit variance over the batch, which keeps the codes from collapsing.
void ContrastiveTrainer::standardise() {
  const auto count = static_cast<float>(count_);
  for (int i = 0; i < width_; i++) {
    float mean = 0, variance = 0;
    for (int row = 0; row < count_; row++) mean += codes_.row(row, width_)[i] / count;
    for (int row = 0; row < count_; row++) {
      const float centred = codes_.row(row, width_)[i] -= mean;
      variance += centred * centred / count;
    }
    scales_[i] = 1 / std::sqrt(variance + 1e-3F);
    for (int row = 0; row < count_; row++) codes_.row(row, width_)[i] *= scales_[i];
  }
}

void ContrastiveTrainer::standardiseBackward() {
  const auto count = static_cast<float>(count_);
  for (int i = 0; i < width_; i++) {
    float mean = 0, along = 0;
    for (int row = 0; row < count_; row++) {
      mean += codeGradients_.row(row, width_)[i] / count;
      along += codeGradients_.row(row, width_)[i] * codes_.row(row, width_)[i] / count;
    }
    for (int row = 0; row < count_; row++) {
      float& gradient = codeGradients_.row(row, width_)[i];
      gradient = scales_[i] * (gradient - mean - along * codes_.row(row, width_)[i]);
    }
  }
}

/// Cross-entropy over each example's cosine similarities to the others. Fills outputGradients_.
float ContrastiveTrainer::contrast(ConstFloats outputs, Span<const int32_t> families) {
  const Kernels& k = kernels();
  const int size = settings_.headOutputs;
  directions_.fill(0);
  for (int i = 0; i < count_; i++) {
    norms_[i] = std::sqrt(k.dot(outputs.row(i, size), outputs.row(i, size), size) + 1e-12F);
    k.addScaled(directions_.row(i, size), outputs.row(i, size), 1 / norms_[i], size);
  }
  const Matrix directions{directions_.data, count_, size};
  transpose(directions, directionsTransposed_.data);
  multiply(directions, directionsTransposed_.data, count_, similarities_.data);

  double loss = 0;
  for (int i = 0; i < count_; i++) {
    float* row = similarities_.row(i, count_);
    float total = 0;
    for (int j = 0; j < count_; j++) total += row[j] = j == i ? 0 : std::exp((row[j] - 1) / settings_.temperature);
    const auto kin = static_cast<float>(2 * std::count(families.begin(), families.end(), families[i / 2]) - 1);
    for (int j = 0; j < count_; j++) {
      const bool related = j != i && families[j / 2] == families[i / 2];
      const float target = (j == (i ^ 1) ? 1 - settings_.kinship : 0) + (related ? settings_.kinship / kin : 0);
      if (related) loss -= target * std::log(row[j] / total);
      row[j] = (row[j] / total - target) / (settings_.temperature * static_cast<float>(count_));
    }
  }
  const Matrix pulls{similarities_.data, count_, count_};
  multiply(pulls, directions_.data, size, outputGradients_.data);
  multiplyAdd(pulls.transposed(), directions_.data, size, outputGradients_.data);
  for (int i = 0; i < count_; i++) {
    const Floats gradient(outputGradients_.row(i, size), size);
    k.addScaled(gradient.data, directions_.row(i, size), -k.dot(gradient.data, directions_.row(i, size), size), size);
    for (float& value : gradient) value /= norms_[i];
  }
  return static_cast<float>(loss / count_);
}

float ContrastiveTrainer::evaluate(const Examples& batch, Span<const int32_t> families) {
  require(batch.size() == passes_.size() && 2 * families.size == batch.size(), "the batch has the wrong size");
  parallelFor(settings_.threads, count_, [&](int i) { copy(passes_[i].forward(batch[i]), codes_.row(i, width_)); });
  standardise();
  const float loss = contrast(headPass_.forward(codes_), families);
  if (!std::isfinite(loss)) throw Error("diverged", "encoder training diverged: lower the rate");

  head_.transposeWeights(headTransposed_);
  headBackward_.gradient.fill(0);
  headPass_.backward(outputGradients_, headTransposed_, headBackward_, codeGradients_.data);
  standardiseBackward();
  shards_.sum(encoder_, settings_.threads, count_, [this](int i, int, ConstFloats transposed, Backward& backward) {
    passes_[i].backward(ConstFloats(codeGradients_.row(i, width_), width_), transposed, backward);
  });
  return loss;
}

void ContrastiveTrainer::update(float rate) {
  encoderAdam_.update(encoder_.parameters().data, gradient().data, rate, settings_.weightDecay);
  headAdam_.update(head_.parameters().data, headBackward_.gradient.data, rate, settings_.weightDecay);
}

std::vector<Floats> ContrastiveTrainer::state() const {
  return {encoder_.parameters(), encoderAdam_.mean, encoderAdam_.variance,
          head_.parameters(),    headAdam_.mean,    headAdam_.variance};
}

}  // namespace pinna
