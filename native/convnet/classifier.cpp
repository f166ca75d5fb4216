#include "convnet/classifier.h"

#include "core/error.h"

namespace pinna {

Examples patchesOf(const Network& network, ConstFloats spectrogram, int stride) {
  const Shape shape = network.input();
  const size_t width = shape.size() / shape.frames;
  require(spectrogram.size % width == 0 && spectrogram.size >= shape.size(),
          "a spectrogram must be whole frames, and at least one patch long");
  Examples patches;
  for (size_t at = 0; at + shape.size() <= spectrogram.size; at += stride * width)
    patches.push_back(spectrogram.slice(at, shape.size()));
  return patches;
}

void softmax(Floats scores) {
  const float most = *std::max_element(scores.begin(), scores.end());
  float total = 0;
  for (float& score : scores) total += score = std::exp(score - most);
  for (float& score : scores) score /= total;
}

ClassifierTrainer::ClassifierTrainer(Network& network, const Examples& spectrograms, Span<const int32_t> labels,
                                     size_t heldOut, const ClassifierSettings& settings)
    : network_(network),
      settings_(settings),
      classes_(static_cast<int>(network.output().size())),
      spectrograms_("the training patches", spectrograms),
      passes_(Shards::kCount, Pass(network)) {
  require(labels.size == spectrograms.size() && heldOut < labels.size,
          "every spectrogram needs a label, and one must be left to train on");
  training_ = cut(0, labels.size - heldOut, labels);
  validation_ = cut(labels.size - heldOut, labels.size, labels);
  memory_ = Workspace("network training", [&](Plan& plan) {
    for (Pass& pass : passes_) pass.plan(plan);
    shards_.plan(plan, network);
    adam_.plan(plan, network.parameters().size);
    probabilities_ = plan.take(Shards::kCount, classes_);
  });
}

std::vector<ClassifierTrainer::Patch> ClassifierTrainer::cut(size_t first, size_t end,
                                                             Span<const int32_t> labels) const {
  std::vector<Patch> patches;
  std::vector<float> counts(classes_);
  for (size_t i = first; i < end; i++) {
    require(labels[i] >= 0 && labels[i] < classes_, "a label is not one of the network's outputs");
    for (const ConstFloats values : patchesOf(network_, spectrograms_.views()[i], settings_.stride)) {
      patches.push_back({values, labels[i], 0});
      counts[labels[i]]++;
    }
  }
  const auto present =
      static_cast<float>(std::count_if(counts.begin(), counts.end(), [](float count) { return count > 0; }));
  for (Patch& patch : patches) patch.weight = 1 / (present * counts[patch.label]);
  return patches;
}

/// Runs the patch forward, adds it to the shard's score and returns its class probabilities.
Floats ClassifierTrainer::scorePatch(const Patch& patch, int shard) {
  const Floats probabilities(probabilities_.row(shard, classes_), classes_);
  copy(passes_[shard].forward(patch.values), probabilities.data);
  softmax(probabilities);
  const bool right = std::max_element(probabilities.begin(), probabilities.end()) == &probabilities[patch.label];
  scores_[shard].loss -= patch.weight * std::log(probabilities[patch.label] + 1e-12F);
  scores_[shard].accuracy += right ? patch.weight : 0;
  return probabilities;
}

Score ClassifierTrainer::takeScore() {
  Score total{};
  for (const Score& score : scores_) total = {total.loss + score.loss, total.accuracy + score.accuracy};
  scores_ = {};
  if (!std::isfinite(total.loss)) throw Error("diverged", "network training diverged: lower the rate");
  return total;
}

Score ClassifierTrainer::learn(float rate, Random& random) {
  const int count = static_cast<int>(training_.size());
  for (int i = count - 1; i > 0; i--) std::swap(training_[i], training_[random.below(i + 1)]);
  for (int first = 0; first < count; first += settings_.batch) {
    const int size = std::min(settings_.batch, count - first);
    shards_.sum(network_, settings_.threads, size, [&](int i, int shard, ConstFloats transposed, Backward& backward) {
      const Patch& patch = training_[first + i];
      const Floats gradient = scorePatch(patch, shard);
      gradient[patch.label] -= 1;
      for (float& value : gradient) value *= patch.weight * static_cast<float>(count) / static_cast<float>(size);
      passes_[shard].backward(gradient, transposed, backward);
    });
    adam_.update(network_.parameters().data, gradient().data, rate);
  }
  return takeScore();
}

Score ClassifierTrainer::validate() {
  parallelFor(settings_.threads, Shards::kCount, [this](int shard) {
    for (size_t i = shard; i < validation_.size(); i += Shards::kCount) scorePatch(validation_[i], shard);
  });
  return takeScore();
}

}  // namespace pinna
