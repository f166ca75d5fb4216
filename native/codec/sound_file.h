// libsndfile's handle, on a file or on bytes in memory.
#pragma once

#include <sndfile.h>

#include <memory>
#include <string>
#include <vector>

#include "core/span.h"

namespace pinna {

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

/// Bytes that libsndfile reads or writes as if they were a file.
struct MemoryFile {
  std::vector<uint8_t> bytes;
  sf_count_t at = 0;
  bool endless = false;  // claims to go on past its bytes, as a pipe does

  /// Null if libsndfile refuses. The handle must not outlive this object.
  SoundFile open(int mode, SF_INFO& info);
};

/// The length in bytes that a WAV or AIFF header gives its samples, or -1.
int64_t declaredBytes(SNDFILE* file);
/// Whether a recorder wrote this length because it could not know the real one.
inline bool isPlaceholder(int64_t bytes) { return bytes <= 0 || bytes >= 0x7F000000; }

/// A 16-bit WAV file of 16 kHz mono samples, scaled so that their peak is just under full scale.
std::vector<uint8_t> encodeWav(ConstFloats samples);

}  // namespace pinna
