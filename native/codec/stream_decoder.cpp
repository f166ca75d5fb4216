#include "codec/stream_decoder.h"

#include <string_view>

#include "core/error.h"

namespace pinna {
namespace {

constexpr size_t kLongestHeader = 1 << 18;

/// 0 for a compressed encoding.
int sampleBytes(int format) {
  switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW: return 1;
    case SF_FORMAT_PCM_16: return 2;
    case SF_FORMAT_PCM_24: return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT: return 4;
    case SF_FORMAT_DOUBLE: return 8;
    default: return 0;
  }
}

}  // namespace

void StreamDecoder::readHeader() {
  const std::string_view bytes(reinterpret_cast<const char*>(pending_.bytes.data()), pending_.bytes.size());
  if (bytes.size() < 12) return;
  const bool wave = bytes.substr(8, 4) == "WAVE";
  if (!wave || bytes.size() > kLongestHeader) state_ = State::kUnsuitable;
  if (!wave) return;
  SF_INFO info{};
  const SoundFile header = pending_.open(SFM_READ, info);
  // libsndfile leaves the cursor on the first sample. Until that has come, the header may be incomplete.
  const sf_count_t first = pending_.at;
  if (!header || first >= static_cast<sf_count_t>(bytes.size()) || first < 8 || bytes.substr(first - 8, 4) != "data")
    return;
  state_ = sampleBytes(info.format) > 0 ? State::kSamples : State::kUnsuitable;
  if (state_ != State::kSamples) return;

  converter_.emplace(info.samplerate, info.channels, array_);
  channels_ = info.channels;
  frameBytes_ = channels_ * sampleBytes(info.format);
  if (const int64_t declared = declaredBytes(header.get()); !isPlaceholder(declared))
    left_ = declared / frameBytes_ * frameBytes_;
  const int endian = bytes.substr(0, 4) == "RIFX" ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
  info.format = SF_FORMAT_RAW | (info.format & SF_FORMAT_SUBMASK) | endian;
  pending_.bytes.erase(pending_.bytes.begin(), pending_.bytes.begin() + static_cast<ptrdiff_t>(first));
  pending_.endless = true;
  raw_ = pending_.open(SFM_READ, info);
  if (!raw_) throw Error("bad-audio", sf_strerror(nullptr));
}

std::vector<float> StreamDecoder::push(Span<const uint8_t> bytes) {
  std::vector<float> samples;
  if (state_ == State::kUnsuitable || left_ == 0) return samples;
  pending_.bytes.insert(pending_.bytes.end(), bytes.begin(), bytes.end());
  if (state_ == State::kHeader) readHeader();
  if (!raw_) return samples;

  const int64_t frames = std::min(static_cast<int64_t>(pending_.bytes.size()), left_) / frameBytes_;
  block_.resize(frames * channels_);
  pending_.at = 0;
  sf_readf_float(raw_.get(), block_.data(), frames);
  pending_.bytes.erase(pending_.bytes.begin(), pending_.bytes.begin() + static_cast<ptrdiff_t>(frames * frameBytes_));
  left_ -= frames * frameBytes_;
  converter_->process(block_, samples);
  return samples;
}

bool StreamDecoder::clipped() const {
  return std::any_of(block_.begin(), block_.end(), [](float sample) { return std::abs(sample) > 0.999F; });
}

std::vector<float> StreamDecoder::flush() {
  std::vector<float> samples;
  if (converter_) converter_->flush(samples);
  return samples;
}

}  // namespace pinna
