// Decodes uncompressed audio as its bytes arrive from a pipe, to 16 kHz mono.
#pragma once

#include <optional>

#include "codec/converter.h"
#include "codec/sound_file.h"

namespace pinna {

/// libsndfile reads the header. The samples are then read as raw data, because a piped header's length is
/// often 0 or 2 GB, and libsndfile would stop there.
class StreamDecoder {
 public:
  enum class State {
    kHeader,      // needs more bytes
    kSamples,     // is decoding
    kUnsuitable,  // compressed, or not audio: FileDecoder has to see all of it
  };

  explicit StreamDecoder(std::shared_ptr<MicrophoneArray> array) : array_(std::move(array)) {}

  /// The samples that these bytes complete.
  std::vector<float> push(Span<const uint8_t> bytes);
  std::vector<float> flush();
  State state() const { return state_; }
  /// Whether the last bytes held a sample at full scale, on any channel.
  bool clipped() const;
  double keptShare() const { return converter_ ? converter_->keptShare() : 1; }
  /// At the end: whether the header promised more.
  bool cutShort() const { return left_ > 0 && left_ < kEndless / 2; }

 private:
  static constexpr int64_t kEndless = int64_t{1} << 62;

  void readHeader();

  std::shared_ptr<MicrophoneArray> array_;
  State state_ = State::kHeader;
  MemoryFile pending_;
  SoundFile raw_{nullptr, sf_close};
  std::optional<Converter> converter_;
  std::vector<float> block_;
  int channels_ = 0, frameBytes_ = 0;
  int64_t left_ = kEndless;  // bytes of samples still to come
};

}  // namespace pinna
