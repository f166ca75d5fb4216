// Reads an audio file a block at a time, as 16 kHz mono.
#pragma once

#include <optional>

#include "codec/converter.h"
#include "codec/sound_file.h"

namespace pinna {

class FileDecoder {
 public:
  /// Reads from `descriptor`, which stays the caller's. Throws "bad-audio" with the cause.
  FileDecoder(int descriptor, std::shared_ptr<MicrophoneArray> array);

  /// The next second or so; empty at the end.
  std::vector<float> read();

  const SF_INFO& info() const { return info_; }
  /// What has been read so far, before conversion.
  int64_t frames() const { return frames_; }
  double firstChannelSquares() const { return squares_; }
  double keptShare() const { return converter_ ? converter_->keptShare() : 1; }
  /// Once all is read: whether the file ends before its header says it should.
  bool cutShort() const;

 private:
  SF_INFO info_{};
  SoundFile file_;
  std::optional<Converter> converter_;
  std::vector<float> block_;
  int64_t frames_ = 0;
  double squares_ = 0;
  bool ended_ = false;
};

}  // namespace pinna
