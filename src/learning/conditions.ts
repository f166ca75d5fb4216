// Random microphones, rooms and noises to hear a sound through.
import type { Conditions } from "../engine/addon.ts";
import type { Random } from "../engine/random.ts";
import { BANDS, spectrogram } from "../engine/spectrum.ts";
import { renderNoise } from "../synth/sources.ts";

/** Mel power of procedural noise `index`, past its fade-in. */
export function noisePower(index: number, seconds: number): Float32Array {
  return spectrogram(renderNoise(index, seconds)).subarray(5 * BANDS, -BANDS);
}

export function randomConditions(random: Random, noise: Float32Array, snr: number): Conditions {
  return {
    noise,
    snr,
    tilt: 5 * random.normal(),
    ripple: random.between(0, 3.5),
    lowCut: random.chance(0.3) ? random.between(0, 8) : 0,
    highCut: random.chance(0.15) ? random.between(46, BANDS) : BANDS,
    reverbSeconds: random.log(0.15, 1),
    wet: random.chance(0.5) ? random.log(0.3, 8) : random.log(0.01, 0.3),
    depth: random.between(32, 55),
    slack: random.between(0, snr < 12 ? 1 : 0.6),
    seed: random.bits(),
  };
}
