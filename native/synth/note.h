// One note of a procedural sound: an excitation, shaped by an envelope, ringing a bank of resonators.
#pragma once

#include <array>

#include "core/constants.h"
#include "core/random.h"
#include "core/span.h"

namespace pinna {

/// All floats, in the order that src/synth/note.ts packs and documents them.
struct Note {
  float start, duration, level;
  float attack, decay, release, tremoloRate, tremoloDepth, flutterRate, flutterDepth;
  float tone, wave, pitch, pitchMiddle, pitchEnd, vibratoRate, vibratoDepth, jitter, shimmer;
  float noise, pulsing, crackle, crackleRate, strike;
  float lowpass, highpass, dry;
  struct Mode {
    float hz, bandwidth, gain, glide;
  };
  std::array<Mode, kModes> modes;
};

/// Adds the note to `samples` (16 kHz). `scratch` is as long as `samples`.
void renderNote(const Note& note, Random& random, Floats scratch, Floats samples);

}  // namespace pinna
