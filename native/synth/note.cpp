#include "synth/note.h"

#include "audio/spectrum.h"

namespace pinna {
namespace {

constexpr int kBlock = 32;  // samples between updates of the envelope, pitch and resonators
constexpr float kStep = 1.0F / kRate;

/// sin(2π phase) for a phase in [0, 1), to about -60 dB.
float sine(float phase) {
  const float x = 1 - 2 * phase, parabola = 4 * x * (1 - std::abs(x));
  return parabola * (0.775F + 0.225F * std::abs(parabola));
}

/// A sawtooth whose jump is rounded over two samples, which removes most aliasing.
float sawtooth(float phase, float step) {
  const float edge = phase < step ? 1 - phase / step : phase > 1 - step ? (1 - phase) / step - 1 : 0;
  return 2 * phase - 1 + edge * std::abs(edge);
}

float cycle(float turns) { return sine(turns - std::floor(turns)); }
float smoothing(float hz) { return 1 - std::exp(-kTurn * hz * kStep); }

class Excitation {
 public:
  Excitation(const Note& note, Random& random)
      : note_(note),
        random_(random),
        lowpass_(smoothing(note.lowpass)),
        highpass_(smoothing(note.highpass)),
        strike_(note.strike) {}

  /// Writes the kBlock samples that start `time` seconds into the note.
  void render(float time, float* out) {
    const float target = envelope(time + kBlock * kStep), slope = (target - gain_) / kBlock;
    const float step = note_.tone > 0 || note_.pulsing > 0 ? pitch(time) * kStep : 0;
    const float crackleChance = note_.crackleRate * kStep;
    for (int i = 0; i < kBlock; i++) {
      float x = 0;
      if (gain_ > 0 || target > 0) {
        const float draw = random_.uniform();
        x = note_.noise * (2 * draw - 1) * (1 - note_.pulsing * phase_ * (2 - phase_));
        if (step > 0) x += note_.tone * oscillate(step);
        if (draw < crackleChance) x += note_.crackle * std::exp(1.1F * random_.normal()) * (i % 2 == 0 ? 1.0F : -1.0F);
        x *= gain_ += slope;
      }
      low_ += lowpass_ * (x + strike_ - low_);
      lower_ += lowpass_ * (low_ - lower_);
      rumble_ += highpass_ * (lower_ - rumble_);
      out[i] = lower_ - rumble_;
      strike_ = 0;
    }
    gain_ = target;
  }

 private:
  float envelope(float time) {
    if (time >= note_.duration) return 0;
    const float rise = std::min(1.0F, time / note_.attack),
                fall = std::min(1.0F, (note_.duration - time) / note_.release);
    flutterPhase_ += note_.flutterRate * kBlock * kStep;
    if (flutterPhase_ >= 1) {
      flutterPhase_ = 0;
      flutterFrom_ = flutterTo_;
      flutterTo_ = random_.normal();
    }
    const float flutter = flutterFrom_ + flutterPhase_ * (flutterTo_ - flutterFrom_);
    const float tremolo = 1 - note_.tremoloDepth * (0.5F + 0.5F * cycle(note_.tremoloRate * time));
    return rise * rise * fall * fall * tremolo *
           std::exp(note_.flutterDepth * flutter - note_.decay * std::max(0.0F, time - note_.attack));
  }

  /// A parabola in log frequency through the three pitches, with vibrato.
  float pitch(float time) const {
    const float x = std::min(1.0F, time / note_.duration);
    const float bend = 4 * x * (1 - x) * std::log(note_.pitchMiddle / note_.pitch) +
                       x * (2 * x - 1) * std::log(note_.pitchEnd / note_.pitch);
    return note_.pitch * std::exp(bend + note_.vibratoDepth * cycle(note_.vibratoRate * time));
  }

  float oscillate(float nominalStep) {
    const float step = std::min(0.48F, nominalStep * periodPitch_);
    phase_ += step;
    if (phase_ >= 1) {
      phase_ -= 1;
      if (note_.jitter > 0) periodPitch_ = std::exp(note_.jitter * random_.between(-1.7F, 1.7F));
      if (note_.shimmer > 0) periodGain_ = std::exp(note_.shimmer * random_.between(-1.7F, 1.7F));
    }
    if (note_.wave < 1) return periodGain_ * sine(phase_);
    const float saw = sawtooth(phase_, step);
    if (note_.wave < 2) return periodGain_ * saw;
    if (note_.wave < 3) return periodGain_ * (saw - sawtooth(phase_ + (phase_ < 0.5F ? 0.5F : -0.5F), step));
    const float pulse = (saw - lastSaw_) * 0.5F / std::sqrt(step);
    lastSaw_ = saw;
    return periodGain_ * pulse;
  }

  const Note& note_;
  Random& random_;
  float lowpass_, highpass_, strike_;
  float gain_ = 0, phase_ = 0, periodPitch_ = 1, periodGain_ = 1, lastSaw_ = -1;
  float flutterPhase_ = 1, flutterFrom_ = 0, flutterTo_ = 0;
  float low_ = 0, lower_ = 0, rumble_ = 0;
};

/// Two-pole band-passes side by side. A mode of gain 1 passes as much of an impulse's energy as the dry path.
class Resonators {
 public:
  explicit Resonators(const Note& note) : note_(note) {
    for (int m = 0; m < kModes; m++) {
      const float radius = std::exp(-kTurn / 2 * note.modes[m].bandwidth * kStep);
      radius_[m] = radius;
      damping_[m] = radius * radius;
      gain_[m] = note.modes[m].gain * std::sqrt((1 - damping_[m]) / 2);
      tune(m, 0);
    }
  }

  void filter(float progress, float* block) {
    for (int m = 0; m < kModes; m++) {
      if (note_.modes[m].glide != 0) tune(m, progress);
    }
    for (int i = 0; i < kBlock; i++) {
      const float drive = block[i] - older_;
      older_ = old_;
      old_ = block[i];
      std::array<float, 4> sums{};
      for (int group = 0; group < kModes; group += 4) {
        for (int lane = 0, m = group; lane < 4; lane++, m++) {
          const float y = gain_[m] * drive - damping_[m] * y2_[m] + feedback_[m] * y1_[m];
          y2_[m] = y1_[m];
          y1_[m] = y;
          sums[lane] += y;
        }
      }
      block[i] = note_.dry * block[i] + (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
  }

 private:
  void tune(int m, float progress) {
    const float hz = note_.modes[m].hz * (1 + note_.modes[m].glide * progress);
    feedback_[m] = 2 * radius_[m] * std::cos(kTurn * std::min(hz * kStep, 0.495F));
  }

  const Note& note_;
  std::array<float, kModes> radius_{}, damping_{}, gain_{}, feedback_{}, y1_{}, y2_{};
  float old_ = 0, older_ = 0;
};

}  // namespace

void renderNote(const Note& note, Random& random, Floats scratch, Floats samples) {
  const float first = note.start * kRate;
  if (!(first >= 0 && first < static_cast<float>(samples.size))) return;
  const auto start = std::min(samples.size, static_cast<size_t>(first));
  Excitation excitation(note, random);
  Resonators resonators(note);
  float energy = 0, loudest = 0;  // per block, smoothed over about 10 ms
  size_t length = 0;
  while (start + length + kBlock <= samples.size) {
    const float time = static_cast<float>(length) * kStep;
    float* block = scratch.data + length;
    excitation.render(time, block);
    resonators.filter(std::min(1.0F, time / note.duration), block);
    energy += 0.2F * (kernels().dot(block, block, kBlock) - energy);
    loudest = std::max(loudest, energy);
    length += kBlock;
    if (time > note.duration && energy < 1e-6F * loudest) break;
  }
  if (loudest > 0)
    kernels().addScaled(samples.data + start, scratch.data, note.level * std::sqrt(kBlock / loudest), length);
}

}  // namespace pinna
