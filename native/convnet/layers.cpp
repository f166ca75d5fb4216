#include "convnet/layers.h"

#include <cstring>

#include "kernels/matrix.h"

namespace pinna {
namespace {

bool pads(const Layer& layer) { return layer.lead() > 0 || layer.padding.bands > 0; }
size_t widthOf(Shape shape) { return static_cast<size_t>(shape.bands) * shape.maps; }

/// Where frame `frame` of the input lies in its padded copy.
size_t paddedAt(const Layer& layer, int frame) {
  return (frame + layer.lead()) * widthOf(layer.padded(0)) +
         static_cast<size_t>(layer.padding.bands) * layer.input.maps;
}

void convolve(const Layer& layer, const LayerState& state, const float* parameters) {
  const float* weights = layer.floats != nullptr ? layer.floats : parameters + layer.offset;
  kernels().multiply({layer.output(state.frames).cells(),
                      layer.maps,
                      layer.taps(),
                      state.input,
                      {0, state.cells.data},
                      {0, state.taps.data},
                      weights,
                      layer.maps,
                      state.output.data,
                      {layer.maps},
                      layer.residual,
                      weights + layer.weightCount(),
                      layer.rectify});
}

void convolveBackward(const Layer& layer, const LayerState& state, const LayerGradients& gradients) {
  const int cells = layer.output(state.frames).cells();
  float* weights = gradients.parameters + layer.offset;
  kernels().multiply({layer.taps(),
                      layer.maps,
                      cells,
                      state.input,
                      {0, state.taps.data},
                      {0, state.cells.data},
                      gradients.output,
                      layer.maps,
                      weights,
                      {layer.maps},
                      true});
  addRows(gradients.output, cells, layer.maps, 1, weights + layer.weightCount());
  if (gradients.input == nullptr) return;

  // Each cell adds to the patch that it read, one run of the filter at a time.
  const Shape padded = layer.padded(state.frames);
  const size_t width = widthOf(layer.input);
  std::fill_n(gradients.input, padded.size(), 0.0F);
  for (int frame = 0; frame < state.frames && layer.residual; frame++) {
    copy({gradients.output + frame * width, width}, gradients.input + paddedAt(layer, frame));
  }
  for (size_t run = 0; run < static_cast<size_t>(layer.size.frames); run++) {
    kernels().multiply({cells,
                        layer.run(),
                        layer.maps,
                        gradients.output,
                        {layer.maps},
                        {1},
                        gradients.transposed + layer.offset + run * layer.run(),
                        layer.taps(),
                        gradients.input + run * layer.dilation * widthOf(padded),
                        {0, state.cells.data},
                        true});
  }
  for (int frame = 0; frame < state.frames && pads(layer); frame++) {
    std::memmove(gradients.input + frame * width, gradients.input + paddedAt(layer, frame), width * sizeof(float));
  }
}

/// Calls `body(input cell's offset, its pool's offset)`.
template <class Body>
void forEachPooled(const Layer& layer, int frames, Body body) {
  const size_t maps = layer.input.maps, pools = layer.output(frames).bands;
  size_t from = 0;
  for (int frame = 0; frame < frames; frame++) {
    size_t to = frame / layer.size.frames * pools * maps;
    for (int band = 0; band < layer.input.bands; to += maps) {
      for (int i = 0; i < layer.size.bands && band < layer.input.bands; i++, band++, from += maps) {
        body(from, to);
      }
    }
  }
}

void pool(const Layer& layer, const LayerState& state) {
  const size_t width = widthOf(layer.input), pooledWidth = widthOf(layer.output(state.frames));
  for (int frame = 0; frame < state.frames; frame += layer.size.frames) {
    kernels().maxPool({state.input + frame * width, std::min(layer.size.frames, state.frames - frame),
                       layer.input.bands, layer.input.maps, layer.size.bands,
                       state.output.row(frame / layer.size.frames, pooledWidth)});
  }
}

// Inputs that tie for a maximum each get its gradient.
void poolBackward(const Layer& layer, const LayerState& state, const LayerGradients& gradients) {
  const Kernels& k = kernels();
  forEachPooled(layer, state.frames, [&](size_t from, size_t to) {
    k.whereEqual(gradients.input + from, gradients.output + to, state.input + from, state.output.data + to,
                 layer.input.maps);
  });
}

void summarise(const Layer& layer, const LayerState& state) {
  const size_t width = widthOf(layer.input);
  const Floats means = state.output.slice(0, width), peaks = state.output.slice(width, width);
  means.fill(0);
  peaks.fill(-INFINITY);
  addRows(state.input, state.frames, static_cast<int>(width), 1 / static_cast<float>(state.frames), means.data);
  for (int frame = 0; frame < state.frames; frame++) kernels().maximum(peaks.data, state.input + frame * width, width);
}

void summariseBackward(const Layer& layer, const LayerState& state, const LayerGradients& gradients) {
  const size_t width = widthOf(layer.input);
  for (int frame = 0; frame < state.frames; frame++) {
    float* row = gradients.input + frame * width;
    kernels().whereEqual(row, gradients.output + width, state.input + frame * width, state.output.data + width, width);
    kernels().addScaled(row, gradients.output, 1 / static_cast<float>(state.frames), width);
  }
}

void recur(const LayerState& state) {
  const size_t width = state.carried.size;
  for (int frame = 0; frame < state.frames; frame++) {
    const float* candidates = state.input + 2 * width * frame;
    float *gates = state.gates.row(frame, width), *held = state.carried.data;
    kernels().sigmoid(gates, candidates + width, width);
    for (size_t i = 0; i < width; i++) held[i] += gates[i] * (std::max(candidates[i], 0.0F) - held[i]);
    copy(state.carried, state.output.row(frame, width));
  }
}

void recurBackward(const LayerState& state, const LayerGradients& gradients) {
  const size_t width = state.carried.size;
  for (size_t frame = state.frames; frame-- > 0;) {
    const float *candidates = state.input + 2 * width * frame, *gates = state.gates.row(frame, width);
    const float* held = state.output.row(frame, width);
    float *above = gradients.output + frame * width, *below = gradients.input + 2 * width * frame;
    for (size_t i = 0; i < width; i++) below[i] = above[i] * gates[i];
    for (size_t i = 0; i < width; i++) below[width + i] = below[i] * (std::max(candidates[i], 0.0F) - held[i]);
    for (size_t i = 0; i < width && frame > 0; i++) (above - width)[i] += above[i] - below[i];
    kernels().wherePositive(below, candidates, width);
  }
}

}  // namespace

void LayerState::plan(Plan& plan, const Layer& layer) {
  const Shape out = layer.output(layer.input.frames);
  output = plan.take(out.size());
  if (layer.kind == Layer::kRecurrence) {
    gates = plan.take(out.size());
    carried = plan.take(out.maps);
  }
  if (layer.quantised()) return quantised.plan(plan, layer);
  if (!layer.weighted()) return;
  padded = plan.take(pads(layer) ? layer.padded(layer.input.frames).size() : 0);
  cells = plan.take<int32_t>(out.cells());
  taps = plan.take<int32_t>(layer.taps());
}

void LayerState::forget(const Layer& layer) {
  frames = 0;
  carried.fill(0);
  if (layer.quantised()) return quantised.forget();
  if (layer.causal) padded.slice(0, layer.lead() * widthOf(layer.padded(0))).fill(0);
}

void layPatches(const Layer& layer, LayerState& state, const float* input, int frames) {
  const Shape padded = layer.padded(frames), out = layer.output(frames);
  if (layer.causal && layer.lead() > 0) {
    std::memmove(state.padded.data, state.padded.row(state.frames, widthOf(padded)),
                 layer.lead() * widthOf(padded) * sizeof(float));
  }
  state.frames = frames;
  state.input = pads(layer) ? state.padded.data : input;
  if (pads(layer)) {
    // The margins are never written, so only the frames after the end can hold an earlier, longer example.
    const size_t width = widthOf(layer.input);
    for (int frame = 0; frame < frames; frame++)
      copy({input + frame * width, width}, &state.padded[paddedAt(layer, frame)]);
    const size_t tail = layer.padding.frames * widthOf(padded);
    state.padded.slice(padded.size() - tail, tail).fill(0);
  }
  const int row = padded.bands * padded.maps;
  int32_t* cell = state.cells.data;
  for (int frame = 0; frame < out.frames; frame++) {
    for (int band = 0; band < out.bands; band++)
      *cell++ = frame * layer.stride.frames * row + band * layer.stride.bands * padded.maps;
  }
  int32_t* tap = state.taps.data;
  for (int frame = 0, run = layer.run(); frame < layer.size.frames; frame++) {
    for (int i = 0; i < run; i++) *tap++ = frame * layer.dilation * row + i;
  }
}

void forwardLayer(const Layer& layer, LayerState& state, const float* parameters, const float* input, int frames) {
  if (layer.quantised()) return state.quantised.forward(layer, input, frames, state.output.data);
  if (layer.weighted()) {
    layPatches(layer, state, input, frames);
    if (layer.residual) copy({input, layer.output(frames).size()}, state.output.data);
    return convolve(layer, state, parameters);
  }
  state.frames = frames;
  state.input = input;
  if (layer.kind == Layer::kRecurrence) return recur(state);
  layer.kind == Layer::kMaxPool ? pool(layer, state) : summarise(layer, state);
  if (layer.rectify) kernels().wherePositive(state.output.data, state.output.data, layer.output(frames).size());
}

void backwardLayer(const Layer& layer, const LayerState& state, const LayerGradients& gradients) {
  if (layer.rectify) kernels().wherePositive(gradients.output, state.output.data, layer.output(state.frames).size());
  if (layer.weighted()) return convolveBackward(layer, state, gradients);
  if (gradients.input == nullptr) return;
  if (layer.kind == Layer::kRecurrence) return recurBackward(state, gradients);
  layer.kind == Layer::kMaxPool ? poolBackward(layer, state, gradients) : summariseBackward(layer, state, gradients);
}

}  // namespace pinna
