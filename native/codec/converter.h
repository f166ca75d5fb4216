// Any rate and channel count to 16 kHz mono without DC.
#pragma once

#include <speex/speex_resampler.h>

#include <memory>
#include <vector>

#include "core/span.h"

namespace pinna {

/// The output does not depend on how the input is chunked.
class Converter {
 public:
  static constexpr int kLowestRate = 1000, kHighestRate = 768000, kMostChannels = 64;

  Converter(int rate, int channels);

  size_t channels() const { return channels_.size(); }
  /// Appends to `out`. `frames` is interleaved, and whole.
  void process(ConstFloats frames, std::vector<float>& out);
  /// Appends what the resampler still holds, at the end of the input.
  void flush(std::vector<float>& out);

 private:
  struct Channel {
    float offset = 0;  // its DC
    // Running means, against the mix of the channels before it.
    float power = 0, mixPower = 0, correlation = 0;
    float sign = 1;
  };

  float mix(const float* frame);
  void resample(std::vector<float>& out);

  int rate_;
  std::vector<Channel> channels_;
  bool started_ = false;
  std::vector<float> mono_;
  std::unique_ptr<SpeexResamplerState, void (*)(SpeexResamplerState*)> resampler_{nullptr, speex_resampler_destroy};
};

}  // namespace pinna
