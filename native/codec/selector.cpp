#include "codec/selector.h"

#include "kernels/kernels.h"

namespace pinna {
namespace {

constexpr int kBlocksPerSecond = 50;
/// Blocks that are heard before the first choice, and over which correlations are averaged.
constexpr size_t kFirstBlocks = 15, kMeanBlocks = 50;
/// In dB: the least rise over the floor that counts as a sound, the cap on a rise, and how far a channel's range falls
/// in each block of sound.
constexpr float kSoundRise = 10, kMostRise = 30, kFading = 0.04F;
/// In dB: the margin needed to switch channels, the bonus for not being white noise, and the bonus for being in an
/// array.
constexpr float kLead = 6, kColoured = 8, kInArray = 100;
/// Channels that correlate this well are microphones in one place, until they miss this many blocks of sound.
constexpr float kArrayCorrelation = 0.4F;
constexpr int kMostMissed = 20 * kBlocksPerSecond;

void follow(float& mean, float value, size_t count) {
  mean += (value - mean) / static_cast<float>(std::min(count, kMeanBlocks));
}

}  // namespace

Selector::Selector(int rate, size_t channels) : block_(rate / kBlocksPerSecond), channels_(channels) {}

void Selector::Channel::measure(ConstFloats block) {
  energy = kernels().dot(block.data, block.data, block.size);
  silent = energy < 1e-20F;
  rise = 0;
  if (silent) return;
  const float level = 10 * std::log10(energy);
  levels[counted++ % kFloorBlocks] = level;
  follow(autocorrelation, kernels().dot(block.data, block.data + 1, block.size - 1) / energy, counted);
  const float least = *std::min_element(levels.begin(), levels.begin() + std::min(counted, kFloorBlocks));
  // A floor that leaps is a channel that broke or died, and what it heard before no longer counts.
  if (const float leap = std::abs(least - floor); leap > kLead) range = std::max(0.0F, range - leap);
  floor = least;
  // A clip may begin at its loudest, and then only falls.
  if (counted <= kFirstBlocks)
    range = std::min(*std::max_element(levels.begin(), levels.begin() + counted) - floor, kMostRise);
  rise = std::min(level - floor, kMostRise);
}

void Selector::measureBlock(size_t at) {
  bool sound = false;
  for (Channel& channel : channels_) {
    channel.measure({channel.held.data() + at, block_});
    sound = sound || channel.rise > kSoundRise;
  }
  for (size_t index = 0; index < channels_.size(); index++) {
    Channel& channel = channels_[index];
    channel.range = std::max(channel.rise, channel.range - (sound ? kFading : 0));
    channel.missed = channel.rise > kSoundRise ? 0 : std::min(kMostMissed, channel.missed + (sound ? 1 : 0));
    for (size_t next = 0; next < 2 && channels_.size() > 2; next++) {
      const Channel& other = channels_[(index + next + 1) % channels_.size()];
      if (channel.silent) continue;
      const float product = kernels().dot(channel.held.data() + at, other.held.data() + at, block_);
      const float norm = std::sqrt(channel.energy) * std::sqrt(other.energy);
      follow(channel.correlation[next], other.silent ? 0 : product / norm, channel.counted);
    }
  }
}

size_t Selector::choose() const {
  const size_t count = channels_.size();
  const auto scoreOf = [&](size_t index) {
    const Channel& channel = channels_[index];
    if (channel.silent) return channel.counted > 0 ? 0 : -kInArray;
    // The robot's own playback rises higher than any microphone, but is like none of them.
    bool inArray = false;
    for (size_t next = 0; next < 2; next++) {
      const float before = channels_[(index + count - next - 1) % count].correlation[next];
      inArray = inArray || std::max(std::abs(channel.correlation[next]), std::abs(before)) > kArrayCorrelation;
    }
    const float score = channel.range + kColoured * std::abs(channel.autocorrelation);
    return inArray && channel.missed < kMostMissed ? score + kInArray : score;
  };
  size_t best = chosen_;
  for (size_t index = 0; index < count; index++)
    if (scoreOf(index) > scoreOf(best)) best = index;
  if (started_) return scoreOf(best) > scoreOf(chosen_) + kLead ? best : chosen_;
  // Until a sound tells them apart, a much quieter channel is the safer one.
  const float top = scoreOf(best);
  for (size_t index = 0; index < count; index++)
    if (scoreOf(index) + kLead / 2 > top && channels_[index].floor + kLead < channels_[best].floor) best = index;
  return best;
}

void Selector::emit(size_t count, std::vector<float>& out) {
  const size_t next = choose();
  const float *from = channels_[started_ ? chosen_ : next].held.data(), *to = channels_[next].held.data();
  // The fade takes a tenth of a block, so that it spares the onset that caused it.
  const float step = 10 / static_cast<float>(block_);
  if (from == to) out.insert(out.end(), to, to + count);
  for (size_t i = 0; from != to && i < count; i++)
    out.push_back(from[i] + std::min(1.0F, step * static_cast<float>(i)) * (to[i] - from[i]));
  for (Channel& channel : channels_) channel.held.clear();
  measured_ = 0;
  chosen_ = next;
  started_ = true;
}

void Selector::process(ConstFloats frames, std::vector<float>& out) {
  const size_t count = channels_.size(), length = frames.size / count;
  for (size_t at = 0; at < length;) {
    const size_t held = channels_[0].held.size(), taken = std::min(length - at, measured_ + block_ - held);
    for (size_t index = 0; index < count; index++) {
      std::vector<float>& samples = channels_[index].held;
      samples.resize(held + taken);
      for (size_t i = 0; i < taken; i++) samples[held + i] = frames.row(at + i, count)[index];
    }
    at += taken;
    if (held + taken < measured_ + block_) break;
    measureBlock(measured_);
    measured_ += block_;
    if (started_ || measured_ == kFirstBlocks * block_) emit(measured_, out);
  }
}

void Selector::flush(std::vector<float>& out) {
  const size_t held = channels_[0].held.size();
  for (Channel& channel : channels_) channel.held.resize(measured_ + block_);
  if (measured_ == 0 && !started_) measureBlock(0);
  emit(held, out);
}

}  // namespace pinna
