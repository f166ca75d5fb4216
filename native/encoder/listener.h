// All the arithmetic on a block of a stream, in one call: its spectrum, the encoder, the room model and the scores.
#pragma once

#include "encoder/scorer.h"
#include "encoder/stream.h"

namespace pinna {

/// A block is kBlockHops hops. The room model learns only between blocks, from what the caller has decided about their
/// hops, so a push may be any part of one block and the results are the same. It allocates nothing.
class Listener {
 public:
  static constexpr size_t kBlockFrames = size_t{kBlockHops} * kHopFrames;

  Listener(std::shared_ptr<const StreamNetworks> networks, const Embedding& foreground);

  /// Replaces the scorers.
  void score(std::vector<Scorer> scorers);
  /// A hop's row holds the encoder's outputs, its mean mel power [kBands], its foreground's familiarity (see room.h),
  /// and then each scorer's scores.
  size_t width() const;

  /// Writes the mel power [kBlockFrames × kBands at most] of the frames that the samples complete, and returns it.
  /// The very first frame comes kPrimingFrames more times.
  ConstFloats analyse(ConstFloats samples, float* power);
  /// Takes mel power [frames × kBands], writes a row for each hop that it completes, and returns their number.
  /// `taught[i]` is the number of hops, ending at hop i of the previous push, that held a taught sound.
  size_t push(ConstFloats power, Span<const int32_t> taught, float* rows);

 private:
  void requireRoomFor(size_t frames) const;
  void averagePower(ConstFloats power, float* spectra, size_t stride);

  std::shared_ptr<const StreamNetworks> networks_;
  Embedding foreground_;
  Spectrum spectrum_{Filterbank::kMel};
  StreamEncoder encoder_;
  Room room_;
  std::vector<Scorer> scorers_;
  Floats outputs_;                // of the last push
  Bands sum_{};                   // of the present hop's frames
  size_t frames_ = 0, hops_ = 0;  // so far in this block, and in the last push
  bool primed_ = false;
  Workspace memory_;
};

}  // namespace pinna
