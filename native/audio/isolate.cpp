#include "audio/isolate.h"

#include "core/workspace.h"

namespace pinna {
namespace {

constexpr int kSeedFrames = 20;
constexpr float kFaintEdgeNepers = 0.13F;
constexpr float kQuiet = 0.25F;           // in salience
constexpr float kDigitalSilence = 1e-9F;  // of the loudest frame's power

/// Drops the frames at either end whose power is under `share` of the loudest's.
Stretch trimmed(ConstFloats energies, Stretch stretch, float share) {
  const float least = share * *std::max_element(energies.data + stretch.first, energies.data + stretch.end);
  while (stretch.length() > 1 && energies[stretch.first] < least) stretch.first++;
  while (stretch.length() > 1 && energies[stretch.end - 1] < least) stretch.end--;
  return stretch;
}

class Clip {
 public:
  explicit Clip(ConstFloats power)
      : power_(power), frames_(static_cast<int>(power.size / kBands)), memory_("finding the sound", [&](Plan& plan) {
          levels_ = plan.take<Bands>(frames_);
          energies_ = plan.take(frames_);
          saliences_ = plan.take(frames_);
        }) {
    for (int t = 0; t < frames_; t++) {
      levels_[t] = smoothedLevels(frame(std::max(t - 1, 0)), frame(t), frame(std::min(t + 1, frames_ - 1)));
      energies_[t] = sumOf(frame(t));
    }
    content_ = trimmed(energies_, {0, frames_}, kDigitalSilence);
  }

  Isolated isolate() {
    Isolated found{};
    Stretch sound = content_;
    if (content_.length() > 2 * kSeedFrames) {
      Background background = quietest();
      for (int round = 0; round < 2; round++) background = aroundSalient(background);
      measure(background);
      Stretch salient = salientStretch(saliences_);
      if (showsBackground(salient, background)) {
        sound = salient;
        sound.first -= faintEdge(salient.first - content_.first, kFaintEdgeNepers,
                                 [&](int away) { return background.excess(levels_[salient.first - 1 - away]); });
        sound.end += faintEdge(content_.end - salient.end, kFaintEdgeNepers,
                               [&](int away) { return background.excess(levels_[salient.end + away]); });
        found.background = background.power();
        found.salience = peakOf(saliences_);
      }
    }
    sound = trimmed(energies_, sound, kInaudible);
    found.first = std::max(0, sound.first - kLeadFrames);
    found.end = std::min(frames_, sound.end + kTailFrames);
    return found;
  }

 private:
  const float* frame(int t) const { return power_.row(t, kBands); }
  void learn(Background& background, int t) const { background.learn(frame(t), levels_[t], INFINITY); }

  /// The quietest kSeedFrames, leaving out the frames that digital silence reaches into.
  Background quietest() const {
    const int first = content_.first + 4, end = content_.end - 4;
    int best = first;
    float sum = 0, least = INFINITY;
    for (int t = first; t < end; t++) {
      sum += sumOf(levels_[t].data()) - (t - kSeedFrames >= first ? sumOf(levels_[t - kSeedFrames].data()) : 0);
      if (t + 1 - kSeedFrames >= first && sum < least) {
        least = sum;
        best = t + 1 - kSeedFrames;
      }
    }
    Background background;
    for (int t = best; t < best + kSeedFrames; t++) learn(background, t);
    return background;
  }

  void measure(const Background& background) {
    for (int t = content_.first; t < content_.end; t++) saliences_[t] = background.salience(levels_[t]);
  }

  /// A new estimate from every frame that is not near a salient one.
  Background aroundSalient(const Background& before) {
    measure(before);
    Background background;
    int count = 0;
    for (int t = content_.first + 4; t < content_.end - 4; t++) {
      const float* near = saliences_.data + t;
      if (*std::max_element(near - 4, near + 3) > kQuiet) continue;
      learn(background, t);
      count++;
    }
    return count >= kSeedFrames ? background : before;
  }

  /// Whether the quiet parts are a background, and not the sound's own pauses and tail.
  bool showsBackground(Stretch sound, const Background& background) const {
    if (sound.length() == 0) return false;
    const int lead = sound.first - content_.first, tail = content_.end - sound.end;
    const float peak = peakOf(saliences_);
    // Someone has already cut the clip and framed it in digital silence, so only a clear case counts.
    if (frames_ - content_.length() >= 4) return std::min(lead, tail) >= 25 && peak > 4;
    if (std::min(lead, tail) >= 15 && lead + tail >= 2 * kSeedFrames) return true;
    // On one side alone, it has to be long and steady.
    return std::max(lead, tail) >= 50 && background.medianVariance() < 0.25F && peak > 2;
  }

  ConstFloats power_;
  int frames_;
  Span<Bands> levels_;
  Floats energies_, saliences_;
  Workspace memory_;
  Stretch content_{};  // without the digital silence at its ends
};

}  // namespace

Isolated isolate(ConstFloats power) { return Clip(power).isolate(); }

}  // namespace pinna
