// The excerpt encoder: turns a whole sound's mel power into the fixed-length feature vector, or description, that the
// default recogniser compares.
#pragma once

#include "audio/statistics.h"
#include "convnet/pass.h"

namespace pinna {

/// A description is the square root of the encoder's code, then the auditory statistics. A sound longer than the
/// encoder's input is cut into equal parts, whose descriptions are averaged by loudness.
class ExcerptEncoder {
 public:
  /// `encoder` takes what `maskedLevels` gives, and must outlive this.
  explicit ExcerptEncoder(const Network& encoder);

  size_t size() const { return part_.size; }
  /// Writes `description` [size()]. Returns the clarity: how far the sound stands above its background, in nepers.
  /// Noise alone gives about 1.
  float describe(const MelExcerpt& excerpt, float* description);

 private:
  int mostFrames_;
  Pass pass_;
  AuditoryStatistics statistics_;
  Floats levels_, input_, part_;
  Workspace memory_;
};

}  // namespace pinna
