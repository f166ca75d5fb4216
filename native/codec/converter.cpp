#include "codec/converter.h"

#include <numeric>

#include "audio/spectrum.h"
#include "core/angles.h"
#include "core/error.h"
#include "kernels/kernels.h"

namespace pinna {
namespace {

constexpr float kDcCornerHz = 10;
/// Direction needs only the phases, which a shorter filter keeps as well.
constexpr int kQuality = 5, kArrayQuality = 1;
constexpr float kLoudest = 0x1p33F;  // some float files hold 32-bit integers' range, and overshoot it

float finite(float sample) { return std::abs(sample) <= kLoudest ? sample : 0; }

std::vector<int> microphonesOf(int rate, int channels, const MicrophoneArray* array) {
  const std::string has = "has " + std::to_string(channels) + (channels == 1 ? " channel" : " channels");
  if (rate < Converter::kLowestRate || rate > Converter::kHighestRate || channels < 1 ||
      channels > Converter::kMostChannels) {
    throw Error("bad-audio",
                has + " at " + std::to_string(rate) + " Hz; Pinna takes up to 64 channels at 1,000 to 768,000 Hz");
  }
  if (array != nullptr && array->channels() != static_cast<size_t>(channels))
    throw Error("bad-audio", has + ", but the microphone's profile describes " + std::to_string(array->channels()));
  if (array != nullptr) return array->microphones();
  std::vector<int> all(channels);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

Resampler::Resampler(int rate, size_t channels, int quality) : rate_(rate), channels_(channels) {
  if (rate == kRate) return;
  state_.reset(speex_resampler_init(static_cast<spx_uint32_t>(channels), rate, kRate, quality, nullptr));
  if (!state_) throw std::bad_alloc();
  speex_resampler_skip_zeros(state_.get());
}

void Resampler::process(ConstFloats frames, std::vector<float>& out) {
  if (!state_ || frames.size == 0) {
    out.insert(out.end(), frames.begin(), frames.end());
    return;
  }
  const size_t before = out.size();
  auto taken = static_cast<spx_uint32_t>(frames.size / channels_);
  auto made = static_cast<spx_uint32_t>(uint64_t{taken} * kRate / rate_ + 32);
  out.resize(before + made * channels_);
  speex_resampler_process_interleaved_float(state_.get(), frames.data, &taken, out.data() + before, &made);
  out.resize(before + made * channels_);
}

void Resampler::flush(std::vector<float>& out) {
  if (state_) process(std::vector<float>(speex_resampler_get_input_latency(state_.get()) * channels_), out);
}

void PeakPower::add(ConstFloats samples) {
  for (size_t at = 0; at < samples.size;) {
    const size_t count = std::min(samples.size - at, window_ - count_);
    sum_ += kernels().dot(samples.data + at, samples.data + at, count);
    at += count;
    count_ = (count_ + count) % window_;
    peak_ = std::max(peak_, sum_);
    if (count_ == 0) sum_ = 0;
  }
}

Converter::Converter(int rate, int channels, std::shared_ptr<MicrophoneArray> array)
    : rate_(rate),
      channels_(channels),
      array_(std::move(array)),
      microphones_(microphonesOf(rate, channels, array_.get())),
      resampler_(rate, 1, kQuality),
      inputPeak_(rate),
      outputPeak_(kRate) {
  if (microphones_.size() == 1) return;
  selector_.emplace(rate, microphones_.size());
  if (!array_) return;
  arrayResampler_.emplace(rate, microphones_.size(), kArrayQuality);
  array_->restart();
}

void Converter::resample(ConstFloats samples, std::vector<float>& out) {
  const size_t before = out.size();
  resampler_.process(samples, out);
  if (rate_ <= kRate) return;
  inputPeak_.add(samples);
  outputPeak_.add({out.data() + before, out.size() - before});
}

void Converter::process(ConstFloats frames, std::vector<float>& out) {
  if (frames.size == 0) return;
  const size_t count = microphones_.size(), length = frames.size / channels_;
  for (size_t index = blockers_.size(); index < count; index++)
    blockers_.push_back({finite(frames[microphones_[index]])});
  const float kept = 1 - kTurn * kDcCornerHz / static_cast<float>(rate_);
  centred_.resize(length * count);
  for (size_t index = 0; index < count; index++) {
    const float* from = frames.data + microphones_[index];
    DcBlocker blocker = blockers_[index];
    for (size_t frame = 0; frame < length; frame++)
      centred_[frame * count + index] = blocker.next(finite(from[frame * channels_]), kept);
    blockers_[index] = blocker;
  }
  if (!selector_) return resample(centred_, out);
  scratch_.clear();
  selector_->process(centred_, scratch_);
  resample(scratch_, out);
  if (!arrayResampler_) return;
  scratch_.clear();
  arrayResampler_->process(centred_, scratch_);
  array_->push(scratch_, selector_->chosen());
}

void Converter::flush(std::vector<float>& out) {
  if (blockers_.empty()) return;
  scratch_.clear();
  if (selector_) selector_->flush(scratch_);
  resample(scratch_, out);
  resampler_.flush(out);
}

}  // namespace pinna
