// Any rate and channel count to 16 kHz mono without DC.
#pragma once

#include <speex/speex_resampler.h>

#include <memory>
#include <optional>
#include <vector>

#include "codec/selector.h"
#include "direction/array.h"

namespace pinna {

/// Interleaved frames from any rate to 16 kHz, without delay.
class Resampler {
 public:
  Resampler(int rate, size_t channels, int quality);

  /// Both append to `out`.
  void process(ConstFloats frames, std::vector<float>& out);
  void flush(std::vector<float>& out);

 private:
  int rate_;
  size_t channels_;
  std::unique_ptr<SpeexResamplerState, void (*)(SpeexResamplerState*)> state_{nullptr, speex_resampler_destroy};
};

/// The high-pass y(n) = k y(n - 1) + d(n), where d(n) = x(n) - x(n - 1). It is computed as k² y(n - 2) + k d(n - 1) +
/// d(n), so that a sample need not wait for the one before.
struct DcBlocker {
  float input, difference = 0, output = 0, earlierOutput = 0;

  float next(float sample, float k) {
    const float step = sample - input, result = k * k * earlierOutput + (k * difference + step);
    *this = {sample, step, result, output};
    return result;
  }
};

/// The highest mean power of any 50 ms of a stream.
class PeakPower {
 public:
  explicit PeakPower(int rate) : window_(rate / 20) {}

  void add(ConstFloats samples);
  double value() const { return peak_ / static_cast<double>(window_); }

 private:
  size_t window_, count_ = 0;
  double sum_ = 0, peak_ = 0;
};

/// The output does not depend on how the input is chunked.
class Converter {
 public:
  static constexpr int kLowestRate = 1000, kHighestRate = 768000, kMostChannels = 64;

  /// With an `array`, only the channels that are its microphones are used. It is restarted, and is fed their audio.
  Converter(int rate, int channels, std::shared_ptr<MicrophoneArray> array = nullptr);

  size_t channels() const { return channels_; }
  /// Appends to `out`. `frames` is interleaved, and whole.
  void process(ConstFloats frames, std::vector<float>& out);
  /// Appends what is still held, at the end of the input.
  void flush(std::vector<float>& out);
  /// The peak power after resampling over that before. It is low if the sound lies mostly above 8 kHz.
  double keptShare() const { return inputPeak_.value() > 0 ? outputPeak_.value() / inputPeak_.value() : 1; }

 private:
  void resample(ConstFloats samples, std::vector<float>& out);

  int rate_;
  size_t channels_;
  std::shared_ptr<MicrophoneArray> array_;
  std::vector<int> microphones_;
  std::vector<DcBlocker> blockers_;  // for each microphone, once there is a sample
  std::optional<Selector> selector_;
  Resampler resampler_;
  PeakPower inputPeak_, outputPeak_;
  std::optional<Resampler> arrayResampler_;
  std::vector<float> centred_, scratch_;
};

}  // namespace pinna
