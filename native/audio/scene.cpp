#include "audio/scene.h"

#include "core/workspace.h"

namespace pinna {
namespace {

constexpr int kTail = 48;               // frames, for reverberation
constexpr float kFaintestCell = 1e-4F;  // of a track's loudest

int framesOf(ConstFloats power) { return static_cast<int>(power.size / kBands); }

/// Calls `body(frame of the scene, the track's cells)` where the two overlap.
template <class Body>
void forEachFrame(Floats track, int at, const Scene& scene, Body body) {
  const int end = std::min(framesOf(scene.power), at + framesOf(track));
  for (int frame = std::max(0, at); frame < end; frame++) body(frame, track.row(frame - at, kBands));
}

/// Higher bands are wider, so white noise gives them more power.
void addHiss(float decibels, Random& random, Floats power) {
  Bands level{};
  for (int band = 0; band < kBands; band++)
    level[band] = fromDecibels(decibels - 24 + 0.17F * static_cast<float>(band));
  const int offset = random.below(kFluctuationFrames);
  for (int frame = 0; frame < framesOf(power); frame++) {
    float* cells = power.row(frame, kBands);
    const float* fluctuation = noiseFluctuation(offset + frame);
    for (int band = 0; band < kBands; band++) cells[band] += level[band] * fluctuation[band];
  }
}

/// The gain falls within a frame or two and recovers over some tenths of a second.
void compress(float compression, Random& random, Floats power) {
  const float attack = random.between(0.3F, 1), release = random.between(0.01F, 0.08F);
  const float knee = fromDecibels(random.between(-35, -10));
  float level = sumOf(power.data);
  for (int frame = 0; frame < framesOf(power); frame++) {
    const Floats cells(power.row(frame, kBands), kBands);
    const float rise = sumOf(cells.data) - level;
    level += rise * (rise > 0 ? attack : release);
    const float gain = std::pow(level + knee, -compression);
    for (float& cell : cells) cell *= gain;
  }
}

}  // namespace

void mix(const std::vector<Track>& tracks, const Microphone& microphone, Random& random, const Scene& scene) {
  std::vector<Floats> reverberant(tracks.size());
  const Workspace memory("a scene", [&](Plan& plan) {
    for (size_t i = 0; i < tracks.size(); i++) reverberant[i] = plan.take(framesOf(tracks[i].power) + kTail, kBands);
  });
  addHiss(microphone.hiss, random, scene.power);
  for (size_t i = 0; i < tracks.size(); i++) {
    copy(tracks[i].power, reverberant[i].data);
    reverberate(reverberant[i], tracks[i].acoustics, random);
    const float gain = fromDecibels(tracks[i].decibels) / (loudness(reverberant[i]).first + kSilence);
    const int offset = random.below(kFluctuationFrames);
    forEachFrame(reverberant[i], tracks[i].at, scene, [&](int frame, float* cells) {
      float* sum = scene.power.row(frame, kBands);
      const float* fluctuation = noiseFluctuation(offset + frame);
      for (int band = 0; band < kBands; band++) cells[band] *= gain * microphone.response[band];
      for (int band = 0; band < kBands; band++) sum[band] = incoherentSum(sum[band], cells[band], fluctuation[band]);
    });
  }
  const size_t hops = framesOf(scene.power) / kHopFrames;
  for (size_t i = 0; i < tracks.size(); i++) {
    float peak = kSilence;
    forEachFrame(reverberant[i], tracks[i].at, scene,
                 [&](int, const float* cells) { peak = std::max(peak, sumOf(cells)); });
    const float floor = kFaintestCell * peak / 8;  // the loudest frame's power lies in about 8 bands
    forEachFrame(reverberant[i], tracks[i].at, scene, [&](int frame, const float* cells) {
      const float* sum = scene.power.row(frame, kBands);
      Bands shares{};
      for (int band = 0; band < kBands; band++) shares[band] = cells[band] / (std::max(sum[band], cells[band]) + floor);
      scene.audible.row(i, hops)[frame / kHopFrames] += kernels().dot(shares.data(), shares.data(), kBands);
      scene.loudness.row(i, hops)[frame / kHopFrames] += sumOf(cells);
    });
  }
  if (microphone.compression > 0) compress(microphone.compression, random, scene.power);
}

}  // namespace pinna
