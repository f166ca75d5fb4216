#include "encoder/listener.h"

#include "core/error.h"

namespace pinna {

Listener::Listener(std::shared_ptr<const StreamNetworks> networks, const Embedding& foreground)
    : networks_(std::move(networks)), foreground_(foreground), encoder_(*networks_), room_(foreground.size) {
  require(static_cast<size_t>(foreground.reach()) <= encoder_.width(), "the foreground does not fit the encoder");
  memory_ = Workspace("listening", [&](Plan& plan) { outputs_ = plan.take(kBlockHops, encoder_.width()); });
}

void Listener::score(std::vector<Scorer> scorers) {
  for (const Scorer& scorer : scorers) {
    const Head& head = scorer.head();
    require(static_cast<size_t>(head.embedding.reach()) <= encoder_.width() &&
                (head.behind || head.embedding.size == foreground_.size),
            "a head does not fit the encoder");
  }
  scorers_ = std::move(scorers);
}

size_t Listener::width() const {
  size_t width = encoder_.width() + kBands + 1;
  for (const Scorer& scorer : scorers_) width += scorer.width();
  return width;
}

void Listener::requireRoomFor(size_t frames) const {
  require(frames_ + frames <= kBlockFrames, "a push must not pass the end of its block");
}

ConstFloats Listener::analyse(ConstFloats samples, float* power) {
  const size_t frames = spectrum_.framesFor(samples.size), copies = frames > 0 && !primed_ ? kPrimingFrames : 0;
  requireRoomFor(copies + frames);
  float* first = power + copies * kBands;
  spectrum_.process(samples, first);
  for (float* frame = power; frame != first; frame += kBands) std::copy_n(first, kBands, frame);
  primed_ = primed_ || frames > 0;
  return {power, (copies + frames) * kBands};
}

void Listener::averagePower(ConstFloats power, float* spectra, size_t stride) {
  for (const float* frame = power.data; frame != power.end(); frame += kBands) {
    kernels().addScaled(sum_.data(), frame, 1.0F / kHopFrames, kBands);
    frames_ = (frames_ + 1) % kBlockFrames;
    if (frames_ % kHopFrames != 0) continue;
    copy({sum_.data(), kBands}, spectra);
    spectra += stride;
    sum_ = {};
  }
}

size_t Listener::push(ConstFloats power, Span<const int32_t> taught, float* rows) {
  constexpr float kLeastActivity = -2.2F;  // a chance of 0.1, under which a hop's familiarity is not computed
  requireRoomFor(power.size / kBands);
  require(taught.size == kBlockHops, "there must be a count of taught hops for each hop of a block");
  const size_t outputs = encoder_.width(), stride = width();
  for (size_t hop = 0; hop < hops_; hop++)
    room_.hear(outputs_.row(hop, outputs) + foreground_.first, std::clamp(taught[hop], 0, 1 << 20));

  hops_ = encoder_.hopsFor(power);
  encoder_.push(power, outputs_.data);
  averagePower(power, rows + outputs, stride);
  for (size_t hop = 0; hop < hops_; hop++) {
    float* row = rows + hop * stride;
    std::copy_n(outputs_.row(hop, outputs), outputs, row);
    row[outputs + kBands] = row[foreground_.activity] > kLeastActivity ? room_.familiarity(row + foreground_.first) : 0;
  }
  float* scores = rows + outputs + kBands + 1;
  for (Scorer& scorer : scorers_) {
    scorer.push(rows, hops_, stride, room_, scores);
    scores += scorer.width();
  }
  return hops_;
}

}  // namespace pinna
