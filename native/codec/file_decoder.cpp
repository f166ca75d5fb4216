#include "codec/file_decoder.h"

#include <unistd.h>

#include <array>
#include <string_view>

#include "core/error.h"

namespace pinna {

// libsndfile closes a descriptor that it fails to open, whoever owns it, so it gets a duplicate.
FileDecoder::FileDecoder(int descriptor, std::shared_ptr<MicrophoneArray> array)
    : file_(sf_open_fd(dup(descriptor), SFM_READ, &info_, SF_TRUE), sf_close) {
  if (!file_) throw Error("bad-audio", std::string("is not audio that Pinna can read: ") + sf_strerror(nullptr));
  converter_.emplace(info_.samplerate, info_.channels, std::move(array));
  block_.resize(static_cast<size_t>(std::min(info_.samplerate, (1 << 16) / info_.channels)) * info_.channels);
}

std::vector<float> FileDecoder::read() {
  std::vector<float> samples;
  while (samples.empty() && !ended_) {
    const sf_count_t frames =
        sf_readf_float(file_.get(), block_.data(), static_cast<sf_count_t>(block_.size()) / info_.channels);
    const ConstFloats values(block_.data(), frames * info_.channels);
    for (size_t i = 0; i < values.size; i += info_.channels) squares_ += static_cast<double>(values[i]) * values[i];
    frames_ += frames;
    ended_ = frames == 0;
    ended_ ? converter_->flush(samples) : converter_->process(values, samples);
  }
  return samples;
}

// libsndfile shortens the length of a WAV or AIFF file to what is there, and says so only in its log.
bool FileDecoder::cutShort() const {
  std::array<char, 8192> buffer{};
  sf_command(file_.get(), SFC_GET_LOG_INFO, buffer.data(), buffer.size());
  const std::string_view log = buffer.data();
  const int64_t declared = declaredBytes(file_.get());
  if (!isPlaceholder(declared))
    return log.find(" : " + std::to_string(declared + (log.find("SSND") == log.npos ? 0 : 8)) + " (should be") !=
           log.npos;
  if ((info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG)
    return log.find("end-of-stream") != log.npos || log.find("End-Of-Stream") != log.npos;
  // An MP3's length may be an estimate.
  const bool estimated = (info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG;
  return info_.frames != SF_COUNT_MAX && frames_ < info_.frames - (estimated ? info_.frames / 10 : 0);
}

}  // namespace pinna
