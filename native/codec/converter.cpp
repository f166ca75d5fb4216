#include "codec/converter.h"

#include "audio/spectrum.h"
#include "core/angles.h"
#include "core/error.h"

namespace pinna {
namespace {

constexpr float kDcCornerHz = 10, kPolaritySeconds = 0.5F;
constexpr int kResamplerQuality = 5;
constexpr float kLoudest = 0x1p33F;  // some float files hold 32-bit integers' range, and overshoot it

float finite(float sample) { return std::abs(sample) <= kLoudest ? sample : 0; }

}  // namespace

Converter::Converter(int rate, int channels) : rate_(rate) {
  if (rate < kLowestRate || rate > kHighestRate || channels < 1 || channels > kMostChannels) {
    throw Error("bad-audio", "has " + std::to_string(channels) + " channels at " + std::to_string(rate) +
                                 " Hz; Pinna takes up to 64 channels at 1,000 to 768,000 Hz");
  }
  channels_.resize(channels);
  if (rate == kRate) return;
  resampler_.reset(speex_resampler_init(1, rate, kRate, kResamplerQuality, nullptr));
  if (!resampler_) throw std::bad_alloc();
  speex_resampler_skip_zeros(resampler_.get());
}

// A channel that is wired the wrong way round would cancel the others, so it is turned over.
float Converter::mix(const float* frame) {
  const float follow = kTurn * kDcCornerHz / static_cast<float>(rate_),
              recent = 1 / (kPolaritySeconds * static_cast<float>(rate_));
  float sum = 0;
  for (size_t index = 0; index < channels_.size(); index++) {
    Channel& channel = channels_[index];
    const float sample = finite(frame[index]) - channel.offset;
    channel.offset += follow * sample;
    if (index > 0) {
      channel.power += recent * (sample * sample - channel.power);
      channel.mixPower += recent * (sum * sum - channel.mixPower);
      channel.correlation += recent * (sum * sample - channel.correlation);
      if (channel.sign * channel.correlation < -0.5F * std::sqrt(channel.power) * std::sqrt(channel.mixPower))
        channel.sign *= -1;
    }
    sum += channel.sign * sample;
  }
  return sum / static_cast<float>(channels_.size());
}

void Converter::process(ConstFloats frames, std::vector<float>& out) {
  if (frames.size == 0) return;
  for (size_t index = 0; index < channels_.size() && !started_; index++)
    channels_[index].offset = finite(frames[index]);
  started_ = true;
  mono_.resize(frames.size / channels_.size());
  for (size_t i = 0; i < mono_.size(); i++) mono_[i] = mix(frames.row(i, channels_.size()));
  resample(out);
}

void Converter::flush(std::vector<float>& out) {
  if (!resampler_ || !started_) return;
  mono_.assign(speex_resampler_get_input_latency(resampler_.get()), 0);
  resample(out);
}

void Converter::resample(std::vector<float>& out) {
  if (!resampler_) {
    out.insert(out.end(), mono_.begin(), mono_.end());
    return;
  }
  const size_t before = out.size();
  auto taken = static_cast<spx_uint32_t>(mono_.size());
  auto made = static_cast<spx_uint32_t>(uint64_t{taken} * kRate / rate_ + 32);
  out.resize(before + made);
  speex_resampler_process_float(resampler_.get(), 0, mono_.data(), &taken, out.data() + before, &made);
  out.resize(before + made);
}

}  // namespace pinna
