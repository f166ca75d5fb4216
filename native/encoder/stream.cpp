#include "encoder/stream.h"

#include "core/error.h"
#include "core/threads.h"

namespace pinna {
namespace {

constexpr size_t kFrameSize = size_t{kBands} * Normaliser::kMaps;

}  // namespace

void requireStreaming(const Network& network) {
  const Shape input = network.input(), output = network.output();
  int stride = 1;
  for (const Layer& layer : network.layers()) stride *= layer.causal ? layer.stride.frames : 0;
  require(input.bands == kBands && input.maps == Normaliser::kMaps && input.frames % kHopFrames == 0 &&
              stride == kHopFrames && output.bands == 1,
          "a streaming encoder takes three maps of mel bands through causal layers, to one row for each hop");
}

StreamEncoder::StreamEncoder(const StreamNetworks& networks)
    : networks_(networks), pass_(networks.body), readout_(networks.readout), width_(networks.readout.output().maps) {
  requireStreaming(networks.body);
  const int hops = networks.body.output().frames;
  size_t size = 0;
  for (const size_t index : networks.tapped) {
    require(index < networks.body.layers().size(), "a tapped layer does not exist");
    const Layer& layer = networks.body.layers()[index];
    const Shape shape = layer.output(layer.input.frames);
    require(shape.frames == hops && shape.bands == 1, "a tapped layer must give one row for each hop");
    size += shape.size();
  }
  const Shape in = networks.readout.input(), out = networks.readout.output();
  require(in.size() == size && in.frames == hops && out.cells() == hops && networks.readout.layers().size() == 1 &&
              networks.readout.layers()[0].reach() == 1,
          "the readout must take each hop's tapped outputs");
  memory_ = Workspace("the streaming encoder", [&](Plan& plan) {
    pass_.plan(plan);
    readout_.plan(plan);
    maps_ = plan.take(networks.body.input().size());
    features_ = plan.take(size);
  });
}

ConstFloats StreamEncoder::readOut(size_t hops) {
  size_t at = 0;
  for (size_t hop = 0; hop < hops; hop++) {
    for (const int index : networks_.tapped) {
      const ConstFloats rows = pass_.output(index);
      const size_t width = rows.size / networks_.body.output().frames;
      copy(rows.slice(hop * width, width), features_.data + at);
      at += width;
    }
  }
  return readout_.forward(features_.slice(0, at));
}

void StreamEncoder::push(ConstFloats power, float* outputs) {
  const FlushDenormals flush;
  for (size_t at = 0; at < power.size;) {
    const size_t frames = std::min((power.size - at) / kBands, maps_.size / kFrameSize - held_);
    normaliser_.process(power.slice(at, frames * kBands), maps_.row(held_, kFrameSize));
    at += frames * kBands;
    held_ += frames;
    const size_t whole = held_ / kHopFrames * kHopFrames;
    if (whole == 0) break;
    pass_.forward(maps_.slice(0, whole * kFrameSize));
    const ConstFloats rows = readOut(whole / kHopFrames);
    copy(rows, outputs);
    outputs += rows.size;
    held_ -= whole;
    copy(maps_.slice(whole * kFrameSize, held_ * kFrameSize), maps_.data);
  }
}

void StreamEncoder::restart() {
  normaliser_ = {};
  pass_.restart();
  held_ = 0;
}

}  // namespace pinna
