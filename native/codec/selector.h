// Chooses the channel with the best signal-to-noise ratio. A mean of channels would take in a noisy one, and cancel
// parts of a sound.
#pragma once

#include <array>
#include <vector>

#include "core/span.h"

namespace pinna {

/// Judges the channels every 20 ms, by how far sounds rise over each one's own floor, and fades from one to another.
/// The output does not depend on how the input is chunked.
class Selector {
 public:
  Selector(int rate, size_t channels);

  size_t chosen() const { return chosen_; }
  /// Takes [frames × channels] without DC, and appends the samples of the blocks that they complete.
  void process(ConstFloats frames, std::vector<float>& out);
  /// Appends what is still held, at the end of the input.
  void flush(std::vector<float>& out);

 private:
  /// Blocks over which the floor is the least level.
  static constexpr size_t kFloorBlocks = 50;

  /// Levels are in dB.
  struct Channel {
    std::vector<float> held;
    std::array<float, kFloorBlocks> levels{};
    size_t counted = 0;  // blocks that were not all zeros
    bool silent = true;
    float energy = 0, floor = 0, rise = 0;
    float range = 0;                     // the rise of the recent sounds
    float autocorrelation = 0;           // the correlation of neighbouring samples, which hiss lacks
    std::array<float, 2> correlation{};  // the correlation with each of the next two channels
    int missed = 0;                      // blocks of sound in others since it last heard one

    void measure(ConstFloats block);
  };

  void measureBlock(size_t at);
  size_t choose() const;
  void emit(size_t count, std::vector<float>& out);

  size_t block_;
  std::vector<Channel> channels_;
  size_t measured_ = 0;  // of the held samples
  size_t chosen_ = 0;
  bool started_ = false;
};

}  // namespace pinna
