// The last seconds of each microphone of an array, and the direction of a sound in them.
#pragma once

#include <optional>

#include "core/workspace.h"
#include "direction/steering.h"

namespace pinna {

/// SRP-PHAT, in which a cell counts by how sharply it rises, so that the direct sound outweighs its echoes.
/// Nothing is transformed until a direction is asked for. Times are samples at 16 kHz since `restart`.
class MicrophoneArray {
 public:
  /// The most samples that one call of `spectrum` or `locate` analyses.
  static constexpr int kLongest = 16000;

  /// One entry for each channel of the input, empty where that is no microphone.
  explicit MicrophoneArray(const std::vector<std::optional<Position>>& channels);

  size_t channels() const { return channels_; }
  /// The channel of each microphone.
  const std::vector<int>& microphones() const { return microphones_; }

  void restart() { received_ = 0; }
  /// Takes [frames × microphones], and the microphone that hears best, by which cells are weighed.
  void push(ConstFloats frames, size_t best);

  /// Writes the mean power [kArrayBins] between two times, or zeros if the ring buffer no longer holds that audio.
  void spectrum(int64_t from, int64_t end, float* power);
  /// Degrees anticlockwise from +x, if they can be told. Only what stands above `background` [kArrayBins] counts,
  /// and with `expected` [kArrayBins], only bands that hold about as much as a sound of that spectrum would.
  std::optional<float> locate(int64_t from, int64_t end, ConstFloats background, ConstFloats expected);

 private:
  /// Fills `re_`, `im_` and `power_`, and returns the number of frames.
  int transform(int64_t from, int64_t end);
  /// Adds one bin's weighted phase differences to `cross_`, and its weights to `evidence`.
  void gather(int bin, int frames, float background, Evidence& evidence);

  size_t channels_;
  std::vector<int> microphones_;
  Steering steering_;
  int64_t received_ = 0;
  size_t best_ = 0;
  Workspace memory_;
  Floats ring_;     // [microphones × remembered samples]
  Floats samples_;  // one microphone's, unwrapped
  Floats re_, im_;  // [microphones × bins × frames]
  Floats power_;    // [bins × frames], of the best microphone
  Floats shares_;   // [bands × frames]
  Floats cross_;    // [pairs × bins × (real, imaginary)]
};

}  // namespace pinna
